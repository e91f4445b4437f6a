// Paints a scene, from the ground up: grid, sectors, beams, changes, links, nodes, labels.

import { radians } from "./ground.js";
import { FLASH_MS, STILL } from "./scene.js";

const style = getComputedStyle(document.documentElement);
const NAMES = ["ground", "grid", "text", "muted", "slot-0", "slot-1", "slow", "fast", "new", "released", "bad"];
const colourOf = (name) => style.getPropertyValue(`--${name}`).trim();
const COLOURS = Object.fromEntries(NAMES.map((name) => [name, colourOf(name)]));
const CHANNEL_COLOURS = Array.from({ length: 8 }, (_, channel) => colourOf(`channel-${channel}`));
const FONT = `500 12px ${getComputedStyle(document.body).fontFamily}`;
const ARROW = new Path2D("M0 -13 L9.5 10.5 L0 5 L-9.5 10.5 Z");
const DEFAULT_ANTENNAS = [0, 90, 180, 270].map((mount_deg) => ({ mount_deg, scan_limit_deg: 45 }));
const TURN = 2 * Math.PI;
// Nodes closer than this on the screen shrink, and much closer ones lose their beams and labels.
const ROOMY_PX = 110;

const rgb = (hex) => [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
const [SLOW, FAST] = [rgb(COLOURS.slow), rgb(COLOURS.fast)];
const rateColour = (share) => `rgb(${SLOW.map((low, index) => low + (FAST[index] - low) * share)})`;
const slotColour = (node) => COLOURS[node.stale ? "muted" : `slot-${node.slot}`];
const direction = (from, to) => Math.atan2(to.y - from.y, to.x - from.x);
const length = (from, to) => Math.hypot(to.x - from.x, to.y - from.y);

export function draw(camera, scene, selected, nowMs) {
  const { canvas, width, height } = camera;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  if (!scene?.nodes.size || !camera.pxPerM) return;
  const toScreen = camera.projector();
  for (const node of scene.nodes.values()) node.px = toScreen(node.at);
  const lengths = scene.links.map(({ a, b }) => length(a.px, b.px)).sort((a, b) => a - b);
  const usualPx = lengths[lengths.length >> 1] || ROOMY_PX;
  const size = Math.min(Math.max(usualPx / ROOMY_PX, 0.3), 1);

  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: FONT, lineCap: "round", lineJoin: "round" });
  const gridM = drawGrid(pen, camera, toScreen({ x: 0, y: 0 }));
  if (selected) drawSectors(pen, selected, scene.radio.max_range_m * camera.pxPerM);
  if (size > 0.3) drawBeams(pen, scene, Math.min(0.4 * usualPx, 80), selected);
  drawChanges(pen, scene, size, nowMs);
  drawLinks(pen, scene, size);
  for (const node of scene.nodes.values()) drawNode(pen, node, size, node === selected);
  const inView = [...scene.nodes.values()].filter(({ px }) => px.x > 0 && px.y > 0 && px.x < width && px.y < height);
  drawLabels(pen, size > 0.5 ? inView : [], selected, size);
  drawScale(pen, width, gridM, gridM * camera.pxPerM);
}

function stroke(pen, colour, width, trace, { alpha = 1, dash = [] } = {}) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
  pen.setLineDash(dash);
  pen.beginPath();
  trace();
  pen.stroke();
  pen.globalAlpha = 1;
}

const line = (pen, from, to) => () => {
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x, to.y);
};
const circle = (pen, at, radius) => () => pen.arc(at.x, at.y, radius, 0, TURN);

function placed(pen, at, angle, scale, paint) {
  pen.save();
  pen.translate(at.x, at.y);
  pen.rotate(angle);
  pen.scale(scale, scale);
  paint();
  pen.restore();
}

function drawGrid(pen, { width, height, pxPerM }, origin) {
  const decadeM = 10 ** Math.floor(Math.log10(150 / pxPerM));
  const gridM = [5, 2, 1].map((step) => step * decadeM).find((metres) => metres * pxPerM <= 151);
  const step = gridM * pxPerM;
  stroke(pen, COLOURS.grid, 1, () => {
    for (let x = origin.x % step; x < width; x += step) line(pen, { x, y: 0 }, { x, y: height })();
    for (let y = origin.y % step; y < height; y += step) line(pen, { x: 0, y }, { x: width, y })();
  });
  return gridM;
}

function drawScale(pen, width, metres, px) {
  stroke(pen, COLOURS.muted, 1.5, line(pen, { x: width - 20 - px, y: 38 }, { x: width - 20, y: 38 }));
  Object.assign(pen, { fillStyle: COLOURS.muted, textAlign: "right", textBaseline: "alphabetic" });
  pen.fillText(`${metres >= 1000 ? `${metres / 1000} km` : `${metres} m`}  ·  north ↑`, width - 20, 30);
}

/** The selected node's range, and the sector of each of its antennas. */
function drawSectors(pen, node, rangePx) {
  const radius = Math.min(rangePx, 10_000);
  (node.position.antennas ?? DEFAULT_ANTENNAS).forEach(({ mount_deg, scan_limit_deg }, antenna) => {
    const [facing, limit] = [radians(node.at.heading + mount_deg - 90), radians(scan_limit_deg)];
    const sector = () => {
      pen.moveTo(node.px.x, node.px.y);
      pen.arc(node.px.x, node.px.y, radius, facing - limit, facing + limit);
    };
    stroke(pen, slotColour(node), 1, sector, { alpha: 0.28, dash: [2, 6] });
    Object.assign(pen, { fillStyle: slotColour(node), globalAlpha: antenna % 2 ? 0.018 : 0.04 });
    pen.fill();
    Object.assign(pen, { globalAlpha: 0.6, textAlign: "center", textBaseline: "middle" });
    pen.fillText(antenna, node.px.x + Math.cos(facing) * (radius - 14), node.px.y + Math.sin(facing) * (radius - 14));
  });
}

/** Each lobe is the antenna's gain by angle. */
function drawBeams(pen, scene, reachPx, selected) {
  const lobe = new Path2D("M0 0");
  for (let offAxis = -1; offAxis <= 1; offAxis += 1 / 24) {
    const [gain, angle] = [10 ** (-1.2 * offAxis ** 2), offAxis * radians(Math.min(scene.radio.beamwidth_deg, 180))];
    lobe.lineTo(gain * Math.cos(angle), gain * Math.sin(angle));
  }
  for (const node of scene.nodes.values()) {
    const glow = pen.createLinearGradient(0, 0, 1, 0);
    glow.addColorStop(0, slotColour(node));
    glow.addColorStop(1, `${slotColour(node)}30`);
    Object.assign(pen, { fillStyle: glow, globalAlpha: node === selected ? 1 : 0.62 });
    for (const { px } of node.peers) {
      placed(pen, node.px, direction(node.px, px), Math.min(reachPx, 0.48 * length(node.px, px)), () => pen.fill(lobe));
    }
  }
}

function drawChanges(pen, scene, size, nowMs) {
  for (const change of scene.flashes.values()) {
    const age = (nowMs - change.seenMs) / FLASH_MS;
    const [from, to] = [scene.nodes.get(change.node)?.px, scene.nodes.get(change.peer)?.px];
    const alpha = STILL ? 1 : 1 - age ** 2;
    if (!from || age >= 1) continue;
    if (["establish", "retune"].includes(change.action) && to) {
      stroke(pen, COLOURS.new, 16 * size, line(pen, from, to), { alpha: 0.12 * alpha });
      stroke(pen, COLOURS.new, 7.5 * size, line(pen, from, to), { alpha });
    } else if (change.action === "release" && to) {
      stroke(pen, COLOURS.released, 1.8 * size, line(pen, from, to), { alpha, dash: [6, 7] });
    } else if (change.action === "slot") {
      stroke(pen, COLOURS.new, 2, circle(pen, from, (20 + (STILL ? 0 : 16 * age)) * size), { alpha });
    }
  }
}

/** Width gives the rate. So does colour, unless it is needed for the channel. */
function drawLinks(pen, scene, size) {
  const byChannel = scene.channels > 1;
  const bad = (a, b) => stroke(pen, COLOURS.bad, 2 * size, line(pen, a.px, b.px), { dash: [5, 6] });
  for (const { a, b, rateMbps, channel, bridge, thin } of scene.links) {
    const share = rateMbps / scene.topRateMbps;
    const colour = byChannel ? CHANNEL_COLOURS[channel] : rateColour(share);
    if (rateMbps) stroke(pen, colour, (1.4 + 3 * share) * size, line(pen, a.px, b.px));
    else bad(a, b);
    if (size < 0.5) continue;
    if (byChannel) drawChannel(pen, a.px, b.px, channel);
    if (!bridge) continue;
    placed(pen, { x: (a.px.x + b.px.x) / 2, y: (a.px.y + b.px.y) / 2 }, TURN / 8, size, () => {
      stroke(pen, COLOURS[thin ? "bad" : "text"], 3, () => pen.rect(-2.5, -2.5, 5, 5));
      pen.fillStyle = COLOURS[thin ? "bad" : "ground"];
      pen.fill();
    });
  }
  for (const state of scene.plan.link_states) {
    const [a, b] = [scene.nodes.get(state.a), scene.nodes.get(state.b)];
    if (state.retry_at && a && b) bad(a, b);
  }
}

/** The number too, for those who cannot tell the colours apart. It leaves the middle to a bridge's mark. */
function drawChannel(pen, from, to, channel) {
  const at = { x: from.x + 0.38 * (to.x - from.x), y: from.y + 0.38 * (to.y - from.y) };
  stroke(pen, CHANNEL_COLOURS[channel], 2, circle(pen, at, 7));
  pen.fillStyle = COLOURS.ground;
  pen.fill();
  Object.assign(pen, { fillStyle: CHANNEL_COLOURS[channel], textAlign: "center", textBaseline: "middle" });
  pen.fillText(channel, at.x, at.y + 1);
}

function drawNode(pen, node, size, isSelected) {
  if (node.gateway) stroke(pen, COLOURS.text, 1.5, circle(pen, node.px, 19 * size));
  placed(pen, node.px, radians(node.at.heading), isSelected ? Math.max(1.2 * size, 0.8) : size, () => {
    Object.assign(pen, {
      fillStyle: slotColour(node),
      strokeStyle: COLOURS[isSelected ? "text" : "ground"],
      lineWidth: 4,
    });
    pen.setLineDash([]);
    pen.stroke(ARROW);
    pen.fill(ARROW);
  });
}

/** Each goes in the widest gap between its node's links that no other label or node is in. */
function drawLabels(pen, nodes, selected, size) {
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", strokeStyle: COLOURS.ground, lineWidth: 4 });
  const boxes = nodes.map(({ px }) => ({ ...px, half: 6 * size }));
  for (const node of new Set(selected ? [selected, ...nodes] : nodes)) {
    const { x: left, y: top } = node.px;
    const taken = node.peers.length ? node.peers.map(({ px }) => direction(node.px, px)) : [-TURN / 4];
    taken.sort((a, b) => a - b);
    const text = node.id.length > 24 ? `${node.id.slice(0, 23)}…` : node.id;
    const [half, clear] = [pen.measureText(text).width / 2, (node.gateway ? 25 : 18) * size];
    const box = taken
      .map((angle, index) => ({ angle, gap: (taken[index + 1] ?? taken[0] + TURN) - angle }))
      .sort((a, b) => b.gap - a.gap)
      .map(({ angle, gap }) => angle + gap / 2)
      .map((free) => ({ x: left + Math.cos(free) * (clear + half), y: top + Math.sin(free) * (clear + 8), half }))
      .find(({ x, y }) => boxes.every((box) => Math.abs(box.x - x) > box.half + half || Math.abs(box.y - y) > 13));
    if (!box) continue;
    boxes.push(box);
    pen.fillStyle = COLOURS[node === selected ? "text" : "muted"];
    pen.strokeText(text, box.x, box.y);
    pen.fillText(text, box.x, box.y);
  }
}
