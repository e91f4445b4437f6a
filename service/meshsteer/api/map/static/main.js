// Keeps the page on one network. The URL's fragment may give `token`, `network` and `node`.

import { Camera } from "./camera.js";
import { draw } from "./draw.js";
import { byId, setOptions, showPanels } from "./panel.js";
import { STILL, Scene } from "./scene.js";
import { getNetwork, listNetworks, watch } from "./service.js";

const RETRY_MS = 1000;
const REFRESH_MS = 5000;
const CLICK_RADIUS_PX = 24;

const canvas = document.querySelector("canvas");
const camera = new Camera(canvas, { onMove: repaint, onClick: (x, y) => select(nodeNear(x, y)) });
let choice = new URLSearchParams();
let scene = null;
let session = new AbortController();
let paused = null; // While paused: {atMs, plan}, with the newest plan that waits.
let frame = 0;

const selected = () => scene?.nodes.get(choice.get("node"));

function repaint() {
  frame ||= requestAnimationFrame(() => {
    frame = 0;
    const nowMs = paused?.atMs ?? performance.now();
    const moving = scene?.advance(nowMs) && !paused;
    const points = [...(scene?.nodes.values() ?? [])].map((node) => node.at);
    const following = scene && camera.follow(points, scene.radio.max_range_m / 20, STILL ? 1 : 0.08);
    draw(camera, scene, selected(), nowMs);
    if (moving || following) repaint();
  });
}

function refresh() {
  showPanels(scene, selected());
  repaint();
}

function nodeNear(x, y) {
  const away = ({ px }) => (px ? Math.hypot(px.x - x, px.y - y) : Infinity);
  const near = [...(scene?.nodes.values() ?? [])].filter((node) => away(node) < CLICK_RADIUS_PX);
  return near.sort((a, b) => away(a) - away(b))[0]?.id;
}

function choose(name, value) {
  if (value) choice.set(name, value);
  else choice.delete(name);
  history.replaceState(null, "", `#${choice}`);
}

function select(id) {
  choose("node", id);
  byId("find").value = "";
  refresh();
}

function setStatus(state, notice = "") {
  byId("status").textContent = byId("status").dataset.state = state;
  byId("notice").hidden = !notice;
  byId("notice").querySelector("p").textContent = notice;
  byId("notice").querySelector("form").hidden = state !== "signed out";
}

function show(plan) {
  scene.show(plan, performance.now());
  setStatus("live", plan.nodes.length ? "" : "This network has no nodes yet.");
  refresh();
}

function setPaused(on) {
  const waiting = paused?.plan;
  paused = on ? { atMs: performance.now() } : null;
  byId("pause").ariaPressed = on;
  if (on) setStatus("paused");
  else if (scene?.plan) show(waiting ?? scene.plan);
}

function forget() {
  scene = null;
  setPaused(false);
  camera.following = true;
  refresh();
}

async function listAndChoose(signal) {
  const ids = await listNetworks(signal);
  if (!choice.has("network")) choose("network", ids[0]);
  setOptions(byId("networks"), ids);
  byId("networks").value = choice.get("network");
  return choice.get("network");
}

async function followNetwork(signal) {
  const id = await listAndChoose(signal);
  if (!id) return setStatus("waiting", "There are no networks yet. To see one, run: meshsteer simulate");
  const { radio } = await getNetwork(id, signal);
  scene ??= new Scene(radio);
  scene.radio = radio;
  let checkedMs = performance.now();
  for await (const plan of watch(id, signal)) {
    if (paused) paused.plan = plan;
    else show(plan);
    if (performance.now() - checkedMs > REFRESH_MS) {
      checkedMs = performance.now();
      scene.radio = (await getNetwork(id, signal)).radio;
    }
  }
  setStatus("reconnecting");
}

async function start() {
  session.abort();
  const { signal } = (session = new AbortController());
  forget();
  while (!signal.aborted) {
    try {
      await followNetwork(signal);
    } catch (error) {
      if (signal.aborted) return;
      if ([401, 403, 404, 422].includes(error.status)) forget();
      if (error.status === 401 || error.status === 403) return setStatus("signed out", `Sign in: ${error.message}`);
      if (scene || !error.status) setStatus("reconnecting");
      else setStatus("waiting", error.message);
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** The token leaves the address bar at once, so that a copied link does not carry it. */
function readFragment() {
  // A plus is part of a token, not a space.
  choice = new URLSearchParams(
    location.hash.slice(1).replace(/(^|&)token=[^&]*/, (part) => part.replaceAll("+", "%2B")),
  );
  if (choice.has("token")) sessionStorage.setItem("token", choice.get("token"));
  choose("token", null);
  start();
}

byId("networks").onchange = ({ target }) => {
  choose("network", target.value);
  choose("node", null);
  start();
};
// A failure here is the watch's to report.
byId("networks").onpointerenter = byId("networks").onfocus = () => listAndChoose(session.signal).catch(() => {});
byId("notice").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", byId("token").value.trim());
  event.target.reset();
  start();
};
byId("find").onchange = ({ target }) => scene?.nodes.has(target.value) && select(target.value);
byId("zoom-in").onclick = () => camera.zoom(1.5);
byId("zoom-out").onclick = () => camera.zoom(1 / 1.5);
byId("fit").onclick = () => {
  camera.following = true;
  repaint();
};
byId("pause").onclick = () => setPaused(!paused);
addEventListener("keydown", ({ key }) => key === "Escape" && select(null));
addEventListener("hashchange", readFragment);
new ResizeObserver(repaint).observe(canvas);
readFragment();
