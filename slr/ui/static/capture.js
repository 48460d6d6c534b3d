// Captures camera frames, sends them to the server, and draws the hands that come back.
const MAX_IN_FLIGHT = 2, FRAME_SIDE = 480;
const FAREWELL_WAIT = 3000, SILENCE = 3000, GIVE_UP = 20000; // milliseconds
const CAMERA_ADVICE = {
  NotAllowedError: "The camera was refused. Allow it from the icon in the address bar and start again, or use the Clips tab.",
  NotFoundError: "No camera was found. Connect one, or use the Clips tab.",
  NotReadableError: "The camera is in use by another program. Close that program and start again.",
};

function resize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

// `page` has: query(), the socket's parameters; opened(); received(reply), for every reply; seen(reply), for a frame's,
// which may return a hint; left(), when a connection ends; and perhaps `farewell`, a last command to wait for.
class Capture {
  socket = null;
  leaving = Promise.resolve();
  grab = make("canvas");
  timings = [];

  constructor(stage, page) {
    Object.assign(this, { stage, page, video: find("video", stage), cameras: find("select", stage) });
    this.grabPen = this.grab.getContext("2d", { willReadFrequently: true });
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
    this.socket.onopen = () => this.page.opened();
    this.socket.onmessage = (event) => this.receive(JSON.parse(event.data));
    this.socket.onclose = () => this.lost();
    this.inFlight = 0;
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
    const waiting = this.inFlight > 0 || this.socket?.readyState !== WebSocket.OPEN;
    if (!waiting) this.answered = now;
    if (!frozen && now - this.answered < SILENCE) return;
    if (now - Math.min(this.answered, this.filmed) > GIVE_UP) {
      return this.stop(frozen ? "The camera stopped giving pictures. Start again." : "The server stopped answering. Start again to reconnect.");
    }
    write(find(".slr-hint", this.stage), frozen ? "The camera's picture is frozen." : "Waiting for the server…");
    write(find(".slr-speed", this.stage), "");
    this.drawHands([]);
  }

  capture(now, frame) {
    const { video, grab } = this;
    this.request = video.requestVideoFrameCallback((...given) => this.capture(...given));
    this.filmed = performance.now();
    // Frames that come while the server is busy are dropped, so lag cannot build up.
    if (this.socket?.readyState !== WebSocket.OPEN || this.inFlight >= MAX_IN_FLIGHT) return;
    const wide = video.videoWidth > 1.5 * video.videoHeight ? 4 / 3 : 1;
    const scale = Math.min(1, (FRAME_SIDE / Math.max(video.videoWidth, video.videoHeight)) * wide);
    resize(grab, Math.round(video.videoWidth * scale), Math.round(video.videoHeight * scale));
    this.grabPen.drawImage(video, 0, 0, grab.width, grab.height);
    // toBlob would wait for the page to be idle.
    const jpeg = atob(grab.toDataURL("image/jpeg", 0.8).split(",")[1]);
    const message = new Uint8Array(8 + jpeg.length);
    new DataView(message.buffer).setFloat64(0, (frame.captureTime ?? frame.presentationTime) / 1000, true);
    for (let at = 0; at < jpeg.length; at++) message[8 + at] = jpeg.charCodeAt(at);
    this.socket.send(message);
    this.inFlight++;
  }

  receive(reply) {
    if (reply.error) return this.stop(reply.error);
    const now = (this.answered = performance.now());
    this.page.received(reply);
    if (reply.time === undefined) return; // the answer to a command
    this.inFlight--;
    this.drawHands(reply.hands);
    if (reply.hands.length) this.handSeen = now;
    const advice = this.page.seen(reply), unseen = now - this.handSeen, latency = now - reply.time * 1000;
    const noHand = unseen > 1500 ? "No hand seen. Raise it into view, with light in front of you." : "";
    write(find(".slr-hint", this.stage), (unseen < 4000 && advice) || noHand);
    this.showSpeed(now, latency);
    this.stage.dispatchEvent(new CustomEvent("slr-result", { bubbles: true, detail: { now, latency } }));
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

  showSpeed(now, latency) {
    const timings = (this.timings = [...this.timings.filter((timing) => now - timing.now < 2000), { now, latency }]);
    if (now - this.speedShown < 500 || timings.length < 2) return;
    this.speedShown = now;
    const sorted = timings.map((timing) => timing.latency).sort((a, b) => a - b);
    const rate = ((timings.length - 1) * 1000) / (now - timings[0].now);
    write(find(".slr-speed", this.stage), `${Math.round(sorted[sorted.length >> 1])} ms · ${Math.round(rate)} results/s`);
  }
}
