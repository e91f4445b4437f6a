// What the page knows of one network: the plan, nodes gliding to where it has them, and recent changes.

import { chooseOrigin, project } from "./ground.js";

export const FLASH_MS = 4000;
export const STILL = matchMedia("(prefers-reduced-motion: reduce)").matches;
const FLASH_REVISIONS = 4;
const LONGEST_GLIDE_MS = 1100;
const CHANGES_KEPT = 400;

// Ids hold no control characters, so this cannot be mistaken.
const pairKey = (a, b) => [a, b].sort().join("\n");

export class Scene {
  plan = null;
  nodes = new Map();
  links = [];
  /** Newest first: {action, node, peer?, text, time}. */
  changes = [];
  /** The changes that are still lit on the map, by link or node. */
  flashes = new Map();
  topRateMbps = 0;
  #origin = null;
  #shownMs = -Infinity;
  #glideMs = 0;

  constructor(radio) {
    this.radio = radio;
  }

  /** How many there are. A plan may arrive before the settings that it was made for. */
  get channels() {
    return this.links.reduce((most, link) => Math.max(most, link.channel + 1), this.radio.channels);
  }

  show(plan, nowMs) {
    const origin = chooseOrigin(plan.positions, this.#origin);
    const before = origin === this.#origin ? this.nodes : new Map();
    const slots = new Map(plan.nodes.map((node) => [node.id, node.slot]));
    const [gateways, stale] = [new Set(plan.gateways), new Set(plan.stale)];
    this.nodes = new Map(
      plan.positions.map((position) => {
        const { id } = position;
        const to = { ...project(position, origin), heading: position.heading_deg ?? 0 };
        const from = before.get(id)?.at ?? to;
        const marks = { slot: slots.get(id), gateway: gateways.has(id), stale: stale.has(id) };
        return [id, { id, position, from, at: from, to, peers: [], ...marks }];
      }),
    );
    const [bridges, thin] = [plan.risks.bridges, plan.risks.thin_margins].map(
      (pairs) => new Set(pairs.map(({ a, b }) => pairKey(a, b))),
    );
    this.links = plan.links.map(({ a, b, channel }) => ({
      a: this.nodes.get(a.node),
      b: this.nodes.get(b.node),
      rateMbps: Math.min(a.tx_rate_mbps, b.tx_rate_mbps),
      channel,
      bridge: bridges.has(pairKey(a.node, b.node)),
      thin: thin.has(pairKey(a.node, b.node)),
    }));
    for (const { a, b, rateMbps } of this.links) {
      a.peers.push(b);
      b.peers.push(a);
      // It only grows, so that a colour keeps its meaning.
      this.topRateMbps = Math.max(this.topRateMbps, rateMbps);
    }
    if (plan.plan_id !== this.plan?.plan_id) {
      // A schedule repeats the commands of the one before that are still pending.
      const pending = this.plan?.plan_id === plan.previous_plan_id && this.plan ? changesIn(this.plan) : new Map();
      const isNew = ([key, { action, text }]) => pending.get(key)?.action !== action || pending.get(key).text !== text;
      const fresh = new Map([...changesIn(plan)].filter(isNew));
      this.changes = [...fresh.values(), ...this.changes.slice(0, CHANGES_KEPT)];
      // The plan that the page opens on may be hours old.
      if (this.plan) this.#flash(fresh, plan.revision, nowMs);
    }
    this.#glideMs = STILL ? 0 : Math.min(nowMs - this.#shownMs, LONGEST_GLIDE_MS);
    this.#shownMs = nowMs;
    this.#origin = origin;
    this.plan = plan;
  }

  /** A later change to a link replaces its flash, and a fast replay does not pile flashes up. */
  #flash(fresh, revision, nowMs) {
    const lasting = [...this.flashes].filter(([, flash]) => Math.abs(revision - flash.revision) < FLASH_REVISIONS);
    this.flashes = new Map(lasting);
    for (const [key, change] of fresh) this.flashes.set(key, { ...change, revision, seenMs: nowMs });
  }

  /** Moves the nodes on. Returns whether anything is still moving or fading. */
  advance(nowMs) {
    const share = this.#glideMs ? Math.min(1, (nowMs - this.#shownMs) / this.#glideMs) : 1;
    for (const node of this.nodes.values()) {
      const { from, to } = node;
      const turn = ((((to.heading - from.heading) % 360) + 540) % 360) - 180;
      const between = (axis) => from[axis] + (to[axis] - from[axis]) * share;
      node.at = { x: between("x"), y: between("y"), heading: from.heading + turn * share };
    }
    return share < 1 || [...this.flashes.values()].some((flash) => nowMs - flash.seenMs < FLASH_MS);
  }
}

/** Everything in the schedule but re-aiming, with a link once rather than from each end. */
function changesIn(plan) {
  const [changes, { time }] = [new Map(), plan];
  for (const stage of plan.schedule.stages) {
    for (const { action, node, peer, antenna, from_antenna, channel } of stage.beams) {
      if (action === "handover") {
        const text = `${peer}, antenna ${from_antenna} → ${antenna}`;
        changes.set(`handover\n${node}\n${peer}`, { action, node, peer, time, text });
      } else if (action !== "reaim") {
        const text = [node, peer].sort().join(" ↔ ") + (action === "retune" ? ` to channel ${channel}` : "");
        changes.set(pairKey(node, peer), { action, node, peer, time, text });
      }
    }
    for (const { id, slot } of stage.slots)
      changes.set(id, { action: "slot", node: id, time, text: `${id} to slot ${slot}` });
  }
  return changes;
}
