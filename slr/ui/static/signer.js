// Draws a rendered signer from an entry's points, which are in face widths from the face.
const SKIN = "#e8b48f", OUTLINE = "#7c4a2d", SHIRT = "#0f766e", SLEEVE = "#115e59";
const PAUSE = 0.45; // seconds at either end of a loop

class Signer {
  constructor(canvas, { close = false } = {}) {
    Object.assign(this, { canvas, close, speed: 1, mirrored: false, entry: null, request: 0 });
  }

  play(entry) {
    const points = (entry?.points ?? []).flat().filter(Boolean).flat().filter(([, y]) => y < 3.4);
    if (!(this.close && entry?.kind !== "sign")) points.push([-0.7, -0.85], [0.7, 1.3]);
    const [left, top] = [0, 1].map((axis) => Math.min(...points.map((point) => point[axis])) - 0.25);
    const [right, bottom] = [0, 1].map((axis) => Math.max(...points.map((point) => point[axis])) + 0.25);
    Object.assign(this, { entry, view: { left, top, right, bottom }, began: performance.now() });
    this.canvas.setAttribute("aria-label", entry ? `A rendered signer shows ${entry.label}` : "");
    cancelAnimationFrame(this.request);
    this.tick(this.began);
  }

  tick(now) {
    if (!this.entry || !this.canvas.isConnected) return;
    this.request = requestAnimationFrame((time) => this.tick(time));
    if (this.canvas.offsetParent === null || now - this.drawn < 30) return;
    const { seconds, points } = this.entry, time = (((now - this.began) / 1000) * this.speed) % (seconds + 2 * PAUSE);
    const place = Math.min(Math.max((time - PAUSE) / seconds, 0), 1) * (points.length - 1);
    const [before, after] = [Math.floor(place), Math.ceil(place)].map((step) => points[step]);
    this.drawn = now;
    this.draw(before.map((hand, slot) => (hand && after[slot] ? hand.map((joint, at) =>
      joint.map((value, axis) => value + (after[slot][at][axis] - value) * (place % 1))) : hand ?? after[slot])));
  }

  draw(hands) {
    const { canvas, view } = this, pen = canvas.getContext("2d");
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const scale = Math.min(width / (view.right - view.left), height / (view.bottom - view.top));
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.setTransform(this.mirrored ? -scale : scale, 0, 0, scale, width / 2, height / 2);
    pen.translate(-(view.left + view.right) / 2, -(view.top + view.bottom) / 2);
    pen.lineCap = pen.lineJoin = "round";
    const line = (points, thickness, colour, filled = false) => {
      pen.beginPath();
      for (const [x, y] of points) pen.lineTo(x, y);
      pen.strokeStyle = pen.fillStyle = colour;
      pen.lineWidth = thickness;
      if (filled) pen.closePath(), pen.fill();
      pen.stroke();
    };
    line([[0, 0.3], [0, 1.2]], 0.48, SKIN);
    line([[-0.8, 1.35], [0.8, 1.35], [0.7, 9], [-0.7, 9]], 0.55, SHIRT, true);
    line([[0, -0.36], [0, -0.3]], 1.06, "#3f2a1d");
    line([[0, -0.12], [0, 0.1]], 0.96, SKIN);
    for (const x of [-0.19, 0.19]) line([[x, -0.2], [x, -0.19]], 0.08, OUTLINE);
    line([[-0.13, 0.25], [0, 0.29], [0.13, 0.25]], 0.04, OUTLINE);
    for (const slot of [1, 0]) {
      const side = slot ? 1 : -1, [x, y] = hands[slot]?.[0] ?? [1.3 * side, 6];
      const elbow = [1.3 * side + 0.2 * (x - 1.3 * side), Math.min(3.1, Math.max(y, -0.3) + 1.5)];
      line([[0.9 * side, 1.35], elbow], 0.52, SLEEVE);
      line([elbow, [x, y]], 0.36, OUTLINE);
      line([elbow, [x, y]], 0.32, SKIN);
    }
    for (const hand of [hands[1], hands[0]].filter(Boolean)) {
      // Far parts first, each with an outline, so that fingers show in front of the palm and of one another.
      const depth = (joints) => joints.reduce((sum, joint) => sum + hand[joint][2], 0) / joints.length;
      const palm = { joints: [0, 1, 2, 5, 9, 13, 17], filled: true };
      const parts = [palm, ...FINGERS.map((finger) => ({ joints: finger.slice(finger[1] === 1 ? 2 : 1) }))];
      for (const { joints, filled } of parts.sort((a, b) => depth(b.joints) - depth(a.joints))) {
        const points = joints.map((joint) => hand[joint]);
        line(points, 0.165, OUTLINE, filled);
        line(points, 0.125, filled ? "#dca27b" : SKIN, filled);
        if (!filled) line([points.at(-1), points.at(-1)], 0.06, "#fbe3d2");
      }
    }
  }
}
