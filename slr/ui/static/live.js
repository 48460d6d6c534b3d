// The Live tab's transcript. FINGERS and model come from live.py.
const STATUS_ADVICE = {
  "not sure": "Not sure about that sign. Choose a guess, or try again.",
  "word sign": "That looks like a word sign. Choose Auto or ASL words to read it.",
};
const transcript = find(".slr-transcript");
let vocabulary = "", prior = true, offers = "";
// Each sign's text as the server last gave it, and the Backspaces that it has not heard of. They outlive a reload.
let pieces = kept("sessionStorage", "slr-pieces") ?? [], deleted = kept("sessionStorage", "slr-deleted") ?? 0;

const capture = new Capture(find(".slr-stage"), {
  farewell: "finish", // so that the sign under way is read
  query: () => ({ model, prior, vocabulary: taughtInUse() ? "" : vocabulary }),
  opened() {
    if (taughtInUse()) capture.send(`taught ${taughtInUse()}\n${vocabulary}`);
    if (pieces.length) capture.send(`resume ${JSON.stringify(pieces)}`);
    pieces = pieces.slice(0, pieces.length - deleted);
    for (; deleted; deleted--) capture.send("backspace");
  },
  received(reply) {
    if (!reply.pieces) return;
    pieces = reply.pieces;
    deleted = Math.min(deleted, pieces.length);
    showText();
  },
  seen(reply) {
    showGuesses(reply);
    showOffers(reply.offered);
    return STATUS_ADVICE[reply.status];
  },
  left() {
    showGuesses({ guesses: [], holding: "", progress: 0 });
    showOffers([]);
  },
});

function showText() {
  keep("sessionStorage", "slr-pieces", pieces);
  keep("sessionStorage", "slr-deleted", deleted);
  const text = pieces.slice(0, pieces.length - deleted).join("");
  if (transcript.textContent === text) return;
  // Screen readers say what is added to a log, so the text that stays is left alone.
  while (!text.startsWith(transcript.textContent)) transcript.lastChild.remove();
  if (text !== transcript.textContent) transcript.append(text.slice(transcript.textContent.length));
  transcript.scrollTop = transcript.scrollHeight;
}

function showGuesses({ guesses, holding, progress, status }) {
  element.querySelectorAll(".slr-guesses li").forEach((row, at) => {
    const [label, chance] = guesses[at] ?? ["", 0];
    write(row.children[0], label);
    write(row.children[1], label && `${Math.round(chance * 100)}%`);
  });
  const ring = find(".slr-ring");
  ring.style.setProperty("--share", progress);
  ring.classList.toggle("slr-typed", progress >= 1);
  write(ring.firstElementChild, holding.length > 2 || (!holding && status === "signing") ? "…" : holding);
}

function showOffers(labels) {
  if (offers === (offers = labels.join("\n"))) return;
  const offer = (textContent) => make("button", { textContent, className: "slr-offer", dataset: { action: "choose" } });
  find(".slr-offers").replaceChildren(...labels.map(offer));
}

const actions = {
  backspace() {
    if (capture.send("backspace")) return;
    deleted = Math.min(deleted + 1, pieces.length);
    showText();
  },
  choose: (button) => capture.send(`choose ${button.textContent}`),
  clear() {
    capture.stopWaiting?.();
    [pieces, deleted] = [[], 0];
    capture.send("clear");
    showText();
  },
  async copy(button) {
    try {
      if (transcript.textContent) await navigator.clipboard.writeText(transcript.textContent);
      button.textContent = transcript.textContent ? "Copied" : "No text";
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
  if (title !== model) loadGuide(title);
  [model, vocabulary, prior] = [title, labels, favour];
  capture.reconnect();
}
window.addEventListener("slr-model", ({ detail }) => switchTo(detail, ""));
window.addEventListener("slr-vocabulary", ({ detail }) => switchTo(model, detail));
window.addEventListener("slr-prior", ({ detail }) => switchTo(model, vocabulary, detail));
window.addEventListener("slr-taught", () => (loadGuide(model), capture.reconnect()));
showText();
loadGuide(model);
