// Captures camera frames, sends them to the server, and draws what comes back. FINGERS and model come from live.py.
const MAX_IN_FLIGHT = 2;
const FRAME_SIDE = 480;
const FINISH_WAIT = 3000; // milliseconds
const STATUS_ADVICE = {
  "not sure": "Not sure about that sign. Choose a guess, or try again.",
  "word sign": "That looks like a word sign. Choose Auto or ASL words to read it.",
};
const CAMERA_ADVICE = {
  NotAllowedError: "The camera was refused. Allow it from the icon in the address bar and start again, or use the Clips tab.",
  NotFoundError: "No camera was found. Connect one, or use the Clips tab.",
  NotReadableError: "The camera is in use by another program. Close that program and start again.",
};

const find = (selector) => element.querySelector(selector);
const root = find(".slr-live"), video = find("video"), overlay = find("canvas"), transcript = find(".slr-transcript");
const grab = document.createElement("canvas");
const grabContext = grab.getContext("2d", { willReadFrequently: true });
let socket = null, inFlight = 0, frameRequest = 0, handSeen = 0, timings = [], speedShown = 0;
let vocabulary = "", prior = true, offers = "";
let pieces = [], deleted = 0; // each sign's text as the server last gave it, and Backspaces that it has not heard of
let finishing = Promise.resolve(), endFinishing = null;

function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function showText() {
  const text = pieces.slice(0, pieces.length - deleted).join("");
  if (transcript.textContent === text) return;
  // Screen readers say what is added to a log, so the text that stays is left alone.
  while (!text.startsWith(transcript.textContent)) transcript.lastChild.remove();
  transcript.append(text.slice(transcript.textContent.length));
  transcript.scrollTop = transcript.scrollHeight;
}

async function start() {
  if (root.dataset.state !== "off") return;
  if (!navigator.mediaDevices) return stop("Browsers allow the camera only over HTTPS or on localhost. Try the Clips tab.");
  root.dataset.state = "starting";
  write(find(".slr-cover-text"), "Waiting for the camera…");
  try {
    video.srcObject = await navigator.mediaDevices.getUserMedia({
      video: { facingMode: "user", width: { ideal: 640 }, height: { ideal: 480 }, frameRate: { ideal: 30 } },
    });
    await video.play();
  } catch (error) {
    return stop(CAMERA_ADVICE[error.name] ?? `The camera did not start (${error.message}). Try the Clips tab.`);
  }
  if (root.offsetParent === null) return actions.stop(); // the tab was left while the browser was asking
  video.srcObject.getVideoTracks()[0].onended = () => stop("The camera was disconnected.");
  root.dataset.state = "on";
  find(".slr-stop").focus({ preventScroll: true }); // the button that had the focus is hidden now
  connect();
  frameRequest = video.requestVideoFrameCallback(capture);
}

function stop(message) {
  const focused = root.contains(document.activeElement) || root.dataset.state === "starting";
  disconnect();
  video.cancelVideoFrameCallback(frameRequest);
  video.srcObject?.getTracks().forEach((track) => track.stop());
  video.srcObject = null;
  root.dataset.state = "off";
  write(find(".slr-cover-text"), message);
  if (focused) find(".slr-primary").focus({ preventScroll: true });
  showGuesses({ guesses: [], holding: "", progress: 0 });
}

async function connect() {
  await finishing;
  if (socket || root.dataset.state !== "on") return;
  const address = new URL("live", location.origin + location.pathname.replace(/\/?$/, "/"));
  address.protocol = location.protocol.replace("http", "ws");
  address.searchParams.set("model", model);
  address.searchParams.set("vocabulary", vocabulary);
  address.searchParams.set("prior", prior);
  socket = new WebSocket(address);
  socket.onopen = () => {
    if (pieces.length) socket.send(`resume ${JSON.stringify(pieces)}`);
    pieces = pieces.slice(0, pieces.length - deleted);
    for (; deleted; deleted--) socket.send("backspace");
  };
  socket.onmessage = (event) => receive(JSON.parse(event.data));
  socket.onclose = () => stop("The connection to the server was lost. Start again to reconnect.");
  inFlight = 0;
  handSeen = performance.now();
}

// The server first reads the sign under way, unless it is slow to answer.
function disconnect() {
  if (!socket) return;
  const leaving = socket;
  socket = null;
  showOffers([]);
  finishing = new Promise((done) => {
    const end = (endFinishing = leaving.onclose = () => {
      leaving.onopen = leaving.onmessage = leaving.onclose = null;
      leaving.close();
      done();
    });
    leaving.onmessage = (event) => {
      const result = JSON.parse(event.data);
      takeText(result);
      if (result.finished) end();
    };
    if (leaving.readyState !== WebSocket.OPEN) return end();
    leaving.send("finish");
    setTimeout(end, FINISH_WAIT);
  });
}

function takeText(result) {
  pieces = result.pieces ?? pieces;
  deleted = Math.min(deleted, pieces.length);
  showText();
}

function capture(now, frame) {
  frameRequest = video.requestVideoFrameCallback(capture);
  // Frames that come while the server is busy are dropped, so lag cannot build up.
  if (socket?.readyState !== WebSocket.OPEN || inFlight >= MAX_IN_FLIGHT) return;
  const scale = Math.min(1, FRAME_SIDE / Math.max(video.videoWidth, video.videoHeight) * (video.videoWidth > 1.5 * video.videoHeight ? 4 / 3 : 1));
  resize(grab, Math.round(video.videoWidth * scale), Math.round(video.videoHeight * scale));
  grabContext.drawImage(video, 0, 0, grab.width, grab.height);
  // toBlob would wait for the page to be idle.
  const jpeg = atob(grab.toDataURL("image/jpeg", 0.8).split(",")[1]);
  const message = new Uint8Array(8 + jpeg.length);
  new DataView(message.buffer).setFloat64(0, (frame.captureTime ?? frame.presentationTime) / 1000, true);
  for (let at = 0; at < jpeg.length; at++) message[8 + at] = jpeg.charCodeAt(at);
  socket.send(message);
  inFlight++;
}

function resize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

function receive(result) {
  if (result.error) return stop(result.error);
  takeText(result);
  if (result.time === undefined) return; // the answer to a command
  inFlight--;
  drawHands(result.hands);
  showGuesses(result);
  showOffers(result.offered);
  const now = performance.now(), latency = now - result.time * 1000;
  if (result.hands.length) handSeen = now;
  const noHand = now - handSeen > 1500 ? "No hand seen. Raise it into view, with light in front of you." : "";
  write(find(".slr-hint"), (now - handSeen < 4000 && STATUS_ADVICE[result.status]) || noHand);
  showSpeed(now, latency);
  root.dispatchEvent(new CustomEvent("slr-result", { bubbles: true, detail: { now, latency } }));
}

function drawHands(hands) {
  resize(overlay, video.videoWidth, video.videoHeight);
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

function showGuesses({ guesses, holding, progress, status }) {
  element.querySelectorAll(".slr-guesses li").forEach((row, at) => {
    const [label, chance] = guesses[at] ?? ["", 0];
    write(row.children[0], label);
    row.children[1].style.setProperty("--share", chance.toFixed(2));
    write(row.children[2], label && `${Math.round(chance * 100)}%`);
  });
  const ring = find(".slr-ring");
  ring.style.setProperty("--share", progress);
  ring.classList.toggle("slr-typed", progress >= 1);
  ring.classList.toggle("slr-long", holding.length > 2);
  write(ring.firstElementChild, holding || (status === "signing" ? "…" : ""));
}

function showOffers(labels) {
  if (offers === (offers = labels.join("\n"))) return;
  find(".slr-offers").replaceChildren(...labels.map((textContent) => {
    const button = Object.assign(document.createElement("button"), { textContent, className: "slr-offer" });
    button.dataset.action = "choose";
    return button;
  }));
}

function showSpeed(now, latency) {
  timings = [...timings.filter((timing) => now - timing.now < 2000), { now, latency }];
  if (now - speedShown < 500 || timings.length < 2) return;
  speedShown = now;
  const sorted = timings.map((timing) => timing.latency).sort((a, b) => a - b);
  const rate = ((timings.length - 1) * 1000) / (now - timings[0].now);
  write(find(".slr-speed"), `${Math.round(sorted[sorted.length >> 1])} ms · ${Math.round(rate)} results/s`);
}

const actions = {
  start,
  stop: () => stop("The camera is off."),
  backspace() {
    if (socket?.readyState === WebSocket.OPEN) return socket.send("backspace");
    deleted = Math.min(deleted + 1, pieces.length);
    showText();
  },
  choose: (button) => socket?.send(`choose ${button.textContent}`),
  clear() {
    endFinishing?.();
    [pieces, deleted] = [[], 0];
    if (socket?.readyState === WebSocket.OPEN) socket.send("clear");
    showText();
  },
  async copy(button) {
    try {
      await navigator.clipboard.writeText(transcript.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(transcript);
      button.textContent = "Press Ctrl-C";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  },
};

element.addEventListener("click", ({ target }) => actions[target.dataset.action]?.(target));
function switchTo(title, labels, favour = prior) {
  if (title === model && labels === vocabulary && favour === prior) return;
  [model, vocabulary, prior] = [title, labels, favour];
  disconnect();
  connect();
}
window.addEventListener("slr-model", ({ detail }) => switchTo(detail, ""));
window.addEventListener("slr-vocabulary", ({ detail }) => switchTo(model, detail));
window.addEventListener("slr-prior", ({ detail }) => switchTo(model, vocabulary, detail));
// On another tab, the camera should not stay on unseen.
new ResizeObserver(() => root.offsetParent === null && root.dataset.state === "on" && actions.stop()).observe(root);
