// The figures and the side panel. Ids are users' text, so nothing here is built from markup.

const MOST_NAMED = 6;
const MOST_CHANGES = 14;
const ACTIONS = { reaim: "re-aim", handover: "hand over" };

const spelt = (action) => ACTIONS[action] ?? action;

export const byId = (id) => document.getElementById(id);

function make(tagAndClass, ...children) {
  const [tag, ...classes] = tagAndClass.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children);
  return element;
}

const fixed = (value, digits, unit = "") =>
  value == null ? "" : `${Number(value.toFixed(digits)).toFixed(digits)}${unit}`;
const rate = (mbps) => fixed(mbps, mbps >= 100 ? 0 : mbps >= 1 ? 1 : 3);
const clock = (time, digits = 0) => new Date(time).toISOString().slice(11, digits ? 20 + digits : 19);
const pairs = (list) => list.map(({ a, b }) => `${a} ↔ ${b}`);

function table(titles, rows) {
  return make("table", make("thead", make("tr", ...titles.map((title) => make("th", title)))), make("tbody", ...rows));
}

const row = (...cells) => make("tr", ...cells.map((cell) => make("td", cell)));

function wideRow(kind, text) {
  return make(`tr.${kind}`, Object.assign(make("td", text), { colSpan: 6 }));
}

/** Replaces a list's options only if they differ, which would close it under the viewer's pointer. */
export function setOptions(list, values) {
  if ([...list.options].map((option) => option.value).join("\n") === values.join("\n")) return;
  list.replaceChildren(...values.map((value) => new Option(value, value)));
}

export function showPanels(scene, selected) {
  const plan = scene?.plan;
  byId("figures").replaceChildren(...(plan ? figures(plan) : []));
  byId("health").replaceChildren(...(plan?.nodes.length ? health(plan) : []));
  byId("changes").replaceChildren(...(plan ? changes(scene.changes, selected) : []));
  byId("node").replaceChildren(...(selected ? details(plan, selected) : []));
  byId("node").hidden = !selected;
  byId("top-rate").textContent = `${rate(scene?.topRateMbps ?? 0)} Mbit/s`;
  byId("channels").replaceChildren(...(scene?.channels > 1 ? channelKey(scene.channels) : []));
  byId("rates").hidden = scene?.channels > 1;
  setOptions(byId("node-ids"), [...(scene?.nodes.keys() ?? [])]);
}

function channelKey(count) {
  const entries = Array.from({ length: count }, (_, channel) => {
    const swatch = make("i.line.channel");
    swatch.style.color = `var(--channel-${channel})`;
    return [swatch, `${channel}`];
  });
  return ["channel", ...entries.flat()];
}

function figures(plan) {
  const reported = plan.link_states.filter((state) => state.planned);
  return [
    ["Capacity", rate(plan.estimated_capacity_mbps), "Mbit/s, estimated"],
    ["Nodes", plan.nodes.length, ""],
    ["Links", plan.links.length, reported.length ? `${reported.filter((state) => state.up).length} up` : ""],
    ["Islands", plan.islands.length, ""],
    [`Revision ${plan.revision}`, spelt(plan.mode), `by ${plan.method}`],
  ].map(([name, value, aside]) => make("div", make("dt", name), make("dd", value, " ", make("small", aside))));
}

function health(plan) {
  const { risks } = plan;
  const lines = [
    ["bad", "Fallback", plan.fallback_reason ? [plan.fallback_reason] : []],
    [
      "bad",
      "Islands",
      plan.islands.length > 1 ? plan.islands.map((island) => `${island.length} with ${island[0]}`) : [],
    ],
    ["bad", "Split by", [...new Set(plan.splits.flatMap((split) => split.causes))]],
    ["bad", "Lost", plan.lost],
    ["bad", "Stale", plan.stale],
    ["bad", "Down", pairs(plan.link_states.filter((state) => state.retry_at))],
    ["bad", "Weak", pairs(risks.weak_links)],
    ["bad", "Dropped", plan.dropped.map((link) => `${link.a} ↔ ${link.b} (${link.reason.replaceAll("_", " ")})`)],
    ["bad", "Thin margins", pairs(risks.thin_margins)],
    ["muted", "Shared antennas", risks.shared_antennas.map(({ node, antenna }) => `${node} #${antenna}`)],
    ["muted", "Bridges", pairs(risks.bridges)],
    ["muted", "Cut nodes", risks.cut_nodes],
  ]
    .filter(([, , names]) => names.length)
    .map(([kind, title, names]) => {
      const named = names.slice(0, MOST_NAMED).flatMap((name, index) => [index ? ", " : "", make("span.name", name)]);
      const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
      return make("li", make(`span.${kind}`, `${title}: `), ...named, more);
    });
  return [
    make("h2", "Health"),
    make("ul", ...(lines.length ? lines : [make("li.good", "No single point of failure")])),
  ];
}

/** Handovers are routine, so only the selected node's are listed. */
function changes(recent, selected) {
  const lines = recent
    .filter(({ action, node }) => action !== "handover" || node === selected?.id)
    .slice(0, MOST_CHANGES)
    .map(({ time, action, text }) =>
      make("li", make("span.muted", clock(time)), make(`span.${action}`, spelt(action)), make("span", text)),
    );
  return [make("h2", "Recent changes, UTC"), lines.length ? make("ul", ...lines) : make("p.muted", "None yet")];
}

function details(plan, node) {
  const { position: at } = node;
  const facts = [
    `slot ${node.slot}`,
    node.gateway && "gateway",
    node.stale && "stale",
    `heading ${fixed(at.heading_deg ?? 0, 0, "°")}`,
    at.velocity && fixed(Math.hypot(at.velocity.east_mps, at.velocity.north_mps), 0, " m/s"),
  ];
  const place =
    at.lat_deg == null
      ? `${fixed(at.x_m, 0)} m east, ${fixed(at.y_m, 0)} m north`
      : `${fixed(at.lat_deg, 5, "°")}, ${fixed(at.lon_deg, 5, "°")}`;
  const links = plan.links.flatMap(({ a, b, distance_m, channel }) => {
    const [own, peer] = a.node === node.id ? [a, b] : [b, a];
    if (own.node !== node.id) return [];
    return row(
      own.antenna,
      peer.node,
      channel,
      fixed(distance_m, 0, " m"),
      fixed(own.power_backoff_db, 1, " dB"),
      fixed(own.tx_sinr_db, 1, " dB"),
      rate(own.tx_rate_mbps),
    );
  });
  return [
    make("h3", make(`i.arrow.slot-${node.slot}`), node.id),
    make("p.muted", facts.filter(Boolean).join(" · ")),
    make("p.muted", `${place}, ${fixed(at.alt_m ?? at.z_m ?? 0, 0)} m up`),
    make("h2", "Commands"),
    table(
      ["Action", "Peer", "Antenna", "Azimuth", "Elev.", "Steer"],
      plan.schedule.stages.flatMap((stage) => commands(stage, node.id)),
    ),
    make("h2", "Links"),
    table(["Ant.", "Peer", "Ch.", "Length", "Back-off", "SINR", "Mbit/s"], links),
  ];
}

function tuning({ channel, from_channel, power_backoff_db }) {
  const channels = from_channel == null ? channel : `${from_channel} → ${channel}`;
  return `channel ${channels} · back-off ${fixed(power_backoff_db, 1, " dB")}`;
}

function commands(stage, id) {
  const rows = [
    ...stage.slots.filter((change) => change.id === id).map(({ slot }) => wideRow("new", `take slot ${slot}`)),
    ...stage.beams
      .filter((beam) => beam.node === id)
      .flatMap((beam) => [
        row(
          make(`span.${beam.action}`, spelt(beam.action)),
          beam.peer,
          beam.from_antenna != null ? `${beam.from_antenna} → ${beam.antenna}` : beam.antenna,
          ...[beam.azimuth_deg, beam.elevation_deg, beam.off_boresight_deg].map((angle) => fixed(angle, 1, "°")),
        ),
        ...(beam.action === "release" ? [] : [wideRow("tuning", tuning(beam))]),
      ]),
    ...(stage.cut_off.includes(id) ? [wideRow("bad", "cut off during this stage")] : []),
  ];
  return rows.length
    ? [
        wideRow("stage", `Stage ${stage.index} at ${clock(stage.takes_effect, 1)}, expires ${clock(stage.expires)}`),
        ...rows,
      ]
    : [];
}
