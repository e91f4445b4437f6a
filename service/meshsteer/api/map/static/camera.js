// What part of the ground the canvas shows. It follows the network until the viewer pans or zooms.

const MARGIN_PX = 76;
const CLICK_SLACK_PX = 4;
const [FEWEST_PX_PER_M, MOST_PX_PER_M] = [1e-6, 200];

export class Camera {
  x = 0;
  y = 0;
  pxPerM = 0;
  following = true;

  constructor(canvas, { onMove, onClick }) {
    this.canvas = canvas;
    this.onMove = onMove;
    let press = null;
    canvas.onpointerdown = (event) => {
      press = { x: event.offsetX, y: event.offsetY, dragged: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
      if (!press || (!press.dragged && Math.hypot(x - press.x, y - press.y) < CLICK_SLACK_PX)) return;
      this.#pan(x - press.x, y - press.y);
      press = { x, y, dragged: true };
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      if (press && !press.dragged) onClick(event.offsetX, event.offsetY);
      press = null;
    };
    const wheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 500), event.offsetX - this.width / 2, event.offsetY - this.height / 2);
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
  }

  get width() {
    return this.canvas.clientWidth;
  }

  get height() {
    return this.canvas.clientHeight;
  }

  /** A function from the ground to the screen, for the view as it is now. */
  projector() {
    const { x, y, pxPerM, width, height } = this;
    return (at) => ({ x: width / 2 + (at.x - x) * pxPerM, y: height / 2 - (at.y - y) * pxPerM });
  }

  /** Keeps still the point that is this many pixels from the middle. */
  zoom(factor, rightPx = 0, downPx = 0) {
    if (!this.pxPerM) return;
    this.#pan(-rightPx, -downPx);
    this.pxPerM = Math.min(Math.max(this.pxPerM * factor, FEWEST_PX_PER_M), MOST_PX_PER_M);
    this.#pan(rightPx, downPx);
  }

  /** Goes this share of the way to showing all the points. Returns whether there is further to go. */
  follow(points, leastSpanM, share) {
    if (!this.following || !points.length) return false;
    const [[x, widthM], [y, heightM]] = ["x", "y"].map((axis) => {
      const values = points.map((point) => point[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      return [(low + high) / 2, Math.max(high - low, leastSpanM)];
    });
    const room = (px) => Math.max(px - 2 * MARGIN_PX, px / 2, 1);
    const pxPerM = Math.min(room(this.width) / widthM, room(this.height) / heightM);
    const offPx = Math.hypot(x - this.x, y - this.y) * pxPerM + Math.abs(this.pxPerM / pxPerM - 1) * this.width;
    const step = offPx > this.width / 2 ? 1 : share;
    this.x += (x - this.x) * step;
    this.y += (y - this.y) * step;
    this.pxPerM += (pxPerM - this.pxPerM) * step;
    return offPx * (1 - step) > 0.5;
  }

  #pan(rightPx, downPx) {
    if (!this.pxPerM) return;
    this.x -= rightPx / this.pxPerM;
    this.y += downPx / this.pxPerM;
    this.following = false;
    this.onMove();
  }
}
