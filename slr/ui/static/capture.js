// Captures camera frames, sends them to the server, and draws the hands that come back.
const FRAME_SIDE = 480, THUMBNAIL_SIDE = 64;
const USUAL = { rate: 30, scale: 1, quality: 0.8, focus: false }; // until the server says how to send
const TOO_FEW = 8, FAR = 120; // results a second that lose words, and milliseconds at which a drawn hand would trail
const FAREWELL_WAIT = 3000, SILENCE = 3000, GIVE_UP = 20000; // milliseconds
const CAMERA_ADVICE = {
  NotAllowedError: "The camera was refused. Allow it from the icon in the address bar and start again, or use the Clips tab.",
  NotFoundError: "No camera was found. Connect one, or use the Clips tab.",
  NotReadableError: "The camera is in use by another program. Close that program and start again.",
};

function resize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

// A hand's box as [left, top, right, bottom], in fractions, with a margin of so many hands.
function boxOf({ points }, margin) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const box = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  const reach = margin * Math.max(box[2] - box[0], box[3] - box[1]);
  return box.map((edge, at) => Math.min(1, Math.max(0, edge + (at < 2 ? -reach : reach))));
}

// The hand, slid to where its patch of one thumbnail lies in a later one. Null if it has changed too much to draw.
function slid(hand, before, after) {
  const { width, height } = after, [left, top, right, bottom] = boxOf(hand, 0).map((edge, at) => Math.floor(edge * (at % 2 ? height : width)));
  let best = { error: 24 };
  for (let dy = Math.max(-10, -top); dy <= Math.min(10, height - bottom); dy++) {
    for (let dx = Math.max(-10, -left); dx <= Math.min(10, width - right); dx++) {
      let sum = 0;
      for (let y = top; y < bottom; y++) {
        for (let x = left; x < right; x++) sum += Math.abs(before.data[4 * (y * width + x) + 1] - after.data[4 * ((y + dy) * width + x + dx) + 1]);
      }
      const error = sum / ((right - left) * (bottom - top) || 1) + 0.2 * Math.hypot(dx, dy);
      if (error < best.error) best = { error, dx, dy };
    }
  }
  return "dx" in best ? { ...hand, points: hand.points.map(([x, y]) => [x + best.dx / width, y + best.dy / height]) } : null;
}

// `page` has: query(), the socket's parameters; opened(); received(reply), for every reply; seen(reply), for a frame's,
// which may return a hint; left(), when a connection ends; and perhaps `farewell`, a last command to wait for.
class Capture {
  socket = null;
  leaving = Promise.resolve();
  grab = make("canvas");
  small = make("canvas");
  timings = [];

  constructor(stage, page) {
    Object.assign(this, { stage, page, video: find("video", stage), cameras: find("select", stage) });
    this.grabPen = this.grab.getContext("2d", { willReadFrequently: true });
    this.smallPen = this.small.getContext("2d", { willReadFrequently: true });
    find(".slr-primary", stage).onclick = () => (this.loggedOut ? location.reload() : this.start());
    find(".slr-stop", stage).onclick = () => this.stop();
    this.cameras.onchange = () => {
      keep("localStorage", "slr-camera", this.cameras.value);
      this.stop();
      this.start();
    };
    // The camera is never on unseen.
    new ResizeObserver(() => stage.offsetParent === null && this.stop()).observe(stage);
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.stop("The camera was turned off while this page was in the background.");
    });
  }

  get isOn() {
    return this.stage.dataset.state === "on";
  }

  async start() {
    if (this.stage.dataset.state !== "off") return;
    const attempt = (this.attempt = {}), deviceId = kept("localStorage", "slr-camera") ?? undefined;
    this.stage.dataset.state = "starting";
    if (!navigator.mediaDevices) return this.stop("Browsers allow the camera only over HTTPS or on localhost. Try the Clips tab.");
    write(find(".slr-cover-text", this.stage), "Waiting for the camera…");
    const video = { facingMode: "user", width: { ideal: 640 }, height: { ideal: 480 }, frameRate: { ideal: 30 } };
    const open = (more) => navigator.mediaDevices.getUserMedia({ video: { ...video, ...more } });
    try {
      const stream = await open(deviceId && { deviceId: { exact: deviceId } }).catch((error) => {
        if (!deviceId || error.name === "NotAllowedError") throw error;
        return open(); // the chosen camera has been unplugged
      });
      if (attempt !== this.attempt) return stream.getTracks().forEach((track) => track.stop());
      this.video.srcObject = stream;
      await this.video.play();
    } catch (error) {
      return attempt === this.attempt && this.stop(CAMERA_ADVICE[error.name] ?? `The camera did not start (${error.message}). Try the Clips tab.`);
    }
    if (attempt !== this.attempt) return;
    const [track] = this.video.srcObject.getVideoTracks();
    track.onended = () => this.stop("The camera was disconnected.");
    this.stage.dataset.state = "on";
    find(".slr-stop", this.stage).focus({ preventScroll: true }); // the button that had the focus is hidden now
    this.filmed = performance.now();
    this.watch = setInterval(() => this.checkPulse(), 500);
    this.request = this.video.requestVideoFrameCallback((...given) => this.capture(...given));
    this.connect();
    const devices = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
    this.cameras.replaceChildren(...devices.map(({ label, deviceId }, at) => new Option(label || `Camera ${at + 1}`, deviceId)));
    this.cameras.value = track.getSettings().deviceId;
    this.cameras.hidden = devices.length < 2;
  }

  stop(message = "The camera is off.") {
    if (this.stage.dataset.state === "off") return;
    const focused = this.stage.contains(document.activeElement) || this.stage.dataset.state === "starting";
    this.attempt = null;
    this.stage.dataset.state = "off";
    this.disconnect();
    clearInterval(this.watch);
    this.video.cancelVideoFrameCallback(this.request ?? 0);
    this.video.srcObject?.getTracks().forEach((track) => track.stop());
    this.video.srcObject = null;
    write(find(".slr-cover-text", this.stage), message);
    if (focused) find(".slr-primary", this.stage).focus({ preventScroll: true });
  }

  async connect() {
    await this.leaving;
    if (this.socket || !this.isOn) return;
    const address = here(`live?${new URLSearchParams(this.page.query())}`);
    address.protocol = location.protocol.replace("http", "ws");
    this.socket = new WebSocket(address);
    const began = performance.now();
    this.socket.onopen = () => {
      const trip = (performance.now() - began) / 2; // the handshake takes two, but is too rough a measure of a short one
      this.trip = trip > FAR ? trip : 0;
      this.page.opened();
    };
    this.socket.onmessage = (event) => this.receive(JSON.parse(event.data));
    this.socket.onclose = () => this.lost();
    Object.assign(this, { inFlight: [], advice: USUAL, due: 0, waiting: 0, timings: [], shown: null });
    this.handSeen = this.answered = performance.now();
  }

  reconnect() {
    this.disconnect();
    this.connect();
  }

  disconnect() {
    const socket = this.socket;
    if (!socket) return;
    this.socket = null;
    this.page.left();
    this.leaving = new Promise((done) => {
      const end = (this.stopWaiting = socket.onclose = () => {
        socket.onopen = socket.onmessage = socket.onclose = null;
        socket.close();
        done();
      });
      socket.onmessage = (event) => {
        const reply = JSON.parse(event.data);
        this.page.received(reply);
        if (reply.finished) end();
      };
      if (socket.readyState !== WebSocket.OPEN || !this.page.farewell) return end();
      socket.send(this.page.farewell);
      setTimeout(end, FAREWELL_WAIT);
    });
  }

  async lost() {
    this.stop("The connection to the server was lost. Start again to reconnect.");
    const response = await fetch(here("learn/lessons"), { method: "POST", body: "{}" }).catch(() => null);
    if (!(this.loggedOut = response?.status === 401)) return;
    write(find(".slr-cover-text", this.stage), "The server has restarted, so you must log in again. Your text is kept.");
    write(find(".slr-primary", this.stage), "Log in");
  }

  // False if there is no connection to send it on.
  send(message) {
    const isOpen = this.socket?.readyState === WebSocket.OPEN;
    if (isOpen) this.socket.send(message);
    return isOpen;
  }

  checkPulse() {
    const now = performance.now(), frozen = now - this.filmed > SILENCE;
    const waiting = this.inFlight.length > 0 || this.waiting || this.socket?.readyState !== WebSocket.OPEN;
    if (!waiting) this.answered = now;
    if (!frozen && now - this.answered < SILENCE) return;
    if (now - Math.min(this.answered, this.filmed) > GIVE_UP) {
      return this.stop(frozen ? "The camera stopped giving pictures. Start again." : "The server stopped answering. Start again to reconnect.");
    }
    write(find(".slr-hint", this.stage), frozen ? "The camera's picture is frozen." : "Waiting for the server…");
    write(find(".slr-speed", this.stage), "");
    this.shown = null;
    this.drawHands([]);
  }

  capture(_, frame) {
    const { video, grab } = this, time = frame.captureTime ?? frame.presentationTime;
    this.request = video.requestVideoFrameCallback((...given) => this.capture(...given));
    this.filmed = performance.now();
    if (this.socket?.readyState !== WebSocket.OPEN || this.waiting) return;
    const thumbnail = (this.thumbnail = this.trip > FAR ? this.shrunk(THUMBNAIL_SIDE).getImageData(0, 0, this.small.width, this.small.height) : null);
    if (thumbnail) this.redraw();
    // A round trip's worth of frames may be on their way, with some slack. Any more are dropped, so lag cannot build up.
    const { rate, quality } = this.advice, interval = 1000 / rate;
    if (this.inFlight.length >= 2 + Math.floor((1.6 * this.trip) / interval) || time < this.due - 12) return;
    this.due = Math.max(this.due, time - interval / 2) + interval;
    this.compose();
    // toBlob would wait for the page to be idle.
    const jpeg = atob(grab.toDataURL("image/jpeg", quality).split(",")[1]);
    const message = new Uint8Array(8 + jpeg.length);
    new DataView(message.buffer).setFloat64(0, time / 1000, true);
    for (let at = 0; at < jpeg.length; at++) message[8 + at] = jpeg.charCodeAt(at);
    this.socket.send(message);
    this.inFlight.push({ time: time / 1000, sent: performance.now(), thumbnail });
  }

  shrunk(width) {
    resize(this.small, width, Math.round((width * this.video.videoHeight) / this.video.videoWidth));
    this.smallPen.drawImage(this.video, 0, 0, this.small.width, this.small.height);
    return this.smallPen;
  }

  compose() {
    const { video, grab, grabPen, advice } = this, [width, height] = [video.videoWidth, video.videoHeight];
    const scale = advice.scale * Math.min(1, (FRAME_SIDE / Math.max(width, height)) * (width > 1.5 * height ? 4 / 3 : 1));
    resize(grab, Math.round(width * scale), Math.round(height * scale));
    const sharp = advice.focus ? (this.shown?.hands ?? []) : [];
    grabPen.drawImage(sharp.length ? this.shrunk(192).canvas : video, 0, 0, grab.width, grab.height);
    for (const [left, top, right, bottom] of sharp.map((hand) => boxOf(hand, 0.7))) {
      const within = (w, h) => [left * w, top * h, (right - left) * w, (bottom - top) * h];
      grabPen.drawImage(video, ...within(width, height), ...within(grab.width, grab.height));
    }
  }

  receive(reply) {
    if (reply.error) return this.stop(reply.error);
    const now = (this.answered = performance.now()), hint = find(".slr-hint", this.stage);
    if ("waiting" in reply) {
      Object.assign(this, { waiting: reply.waiting, inFlight: [], handSeen: now });
      return write(hint, reply.waiting ? `The server is full. You are number ${reply.waiting} in line, and will start by yourself.` : "");
    }
    this.page.received(reply);
    if (reply.time === undefined) return; // the answer to a command
    const frame = this.inFlight.find(({ time }) => time === reply.time), latency = now - reply.time * 1000;
    this.inFlight = this.inFlight.filter(({ time }) => time > reply.time);
    this.timings = [...this.timings.filter((timing) => now - timing.now < 4000), { now, latency, trip: frame ? now - frame.sent : latency }];
    // It falls at once, but rises slowly: a busy server must not be taken for a distant one, and be sent more.
    this.trip = Math.min(this.trip + 4, ...this.timings.map(({ trip }) => trip));
    Object.assign(this, { advice: reply.send, shown: { hands: reply.hands, thumbnail: frame?.thumbnail } });
    this.redraw();
    if (reply.hands.length) this.handSeen = now;
    const advice = this.page.seen(reply), unseen = now - this.handSeen, span = now - this.timings[0].now;
    const rate = ((this.timings.length - 1) * 1000) / span;
    const slow = span > 3000 && rate < TOO_FEW && `Only ${Math.round(rate)} pictures a second are being read, so signs may be missed. Try the Clips tab.`;
    const noHand = unseen > 1500 ? "No hand seen. Raise it into view, with light in front of you." : "";
    write(hint, slow || (unseen < 4000 && advice) || noHand);
    this.showSpeed(now, rate);
    this.stage.dispatchEvent(new CustomEvent("slr-result", { bubbles: true, detail: { now, latency } }));
  }

  redraw() {
    const { hands = [], thumbnail } = this.shown ?? {}, alike = thumbnail && thumbnail.height === this.thumbnail?.height;
    this.drawHands(alike ? hands.map((hand) => slid(hand, thumbnail, this.thumbnail)).filter(Boolean) : hands);
  }

  drawHands(hands) {
    const overlay = find("canvas", this.stage);
    resize(overlay, this.video.videoWidth, this.video.videoHeight);
    const pen = overlay.getContext("2d"), unit = Math.min(overlay.width, overlay.height) / 160;
    pen.clearRect(0, 0, overlay.width, overlay.height);
    Object.assign(pen, { lineWidth: unit, lineJoin: "round", lineCap: "round", textAlign: "center", font: `700 ${11 * unit}px system-ui` });
    for (const hand of hands) {
      const points = hand.points.map(([x, y]) => [(1 - x) * overlay.width, y * overlay.height]); // the preview is a mirror
      pen.strokeStyle = hand.signing ? "#2dd4bf" : "#cbd5e1";
      pen.beginPath();
      for (const finger of FINGERS) finger.forEach((joint, at) => pen[at ? "lineTo" : "moveTo"](...points[joint]));
      pen.stroke();
      pen.fillStyle = "#fff";
      pen.beginPath();
      for (const [x, y] of points) { pen.moveTo(x, y); pen.arc(x, y, unit, 0, 7); }
      pen.fill();
      const place = [points[9][0], Math.max(12 * unit, Math.min(...points.map((point) => point[1])) - 5 * unit)];
      pen.strokeStyle = "#0f172a";
      pen.strokeText(hand.label, ...place);
      pen.fillText(hand.label, ...place);
    }
  }

  showSpeed(now, rate) {
    if (now - this.speedShown < 500 || this.timings.length < 2) return;
    this.speedShown = now;
    const sorted = this.timings.map((timing) => timing.latency).sort((a, b) => a - b);
    write(find(".slr-speed", this.stage), `${Math.round(sorted[sorted.length >> 1])} ms · ${Math.round(rate)} results/s`);
  }
}
