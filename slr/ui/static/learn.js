// The Learn tab: seeing a sign, looking one up, and practising. teach.js adds teaching.
const root = find(".slr-learn"), field = (name) => find(`[name=${name}]`), judgement = find(".slr-judgement");
const signer = new Signer(find(".slr-shown canvas")), askToShow = latestOnly(), askToFind = latestOnly(), askForLesson = latestOnly();
let order = { number: 0, kind: "rest" }, onOutcome = null, moveOn = 0;
let lesson = null; // { text, name, prompts, at, right: a Set of the prompts' places }

const capture = new Capture(find(".slr-stage"), {
  query: () => ({ learn: 1 }),
  opened: () => capture.send(JSON.stringify(order)),
  received() {},
  seen({ outcome }) {
    if (outcome?.number !== order.number) return;
    const handle = onOutcome;
    setExercise({ kind: "rest" });
    reporting(() => handle(outcome));
  },
  left() {},
});

function setExercise(wanted, handle = null) {
  clearTimeout(moveOn);
  [order, onOutcome] = [{ ...wanted, number: order.number + 1 }, handle];
  capture.send(JSON.stringify(order));
}

async function reporting(work) {
  const problem = find(".slr-problem");
  problem.hidden = true;
  try {
    await work();
  } catch (error) {
    Object.assign(problem, { textContent: error.message, hidden: false }).scrollIntoView({ block: "nearest" });
  }
}

function enter(mode) {
  root.dataset.mode = mode;
  for (const button of find(".slr-modes").children) button.ariaPressed = button.dataset.mode === mode;
  setExercise({ kind: "rest" });
  return modes[mode]();
}

async function show(text, heading = (label) => label) {
  const entry = await askToShow("show", { text });
  if (!entry) return;
  signer.play(entry);
  write(find(".slr-prompt"), heading(entry.label));
  write(find(".slr-shown figcaption"), entry.description);
}

async function search() {
  const found = await askToFind("search", { text: field("search").value });
  const item = (label) => make("li", {}, make("button", { textContent: label, value: label, dataset: { action: "see" } }));
  find(".slr-found").replaceChildren(...(found.length ? found.map(item) : [make("li", { textContent: "Nothing like that can be shown." })]));
  if (found.length && root.dataset.mode === "see" && (field("search").value || !signer.entry)) await show(found[0]);
}

function tile(caption, entry, button) {
  const canvas = make("canvas", { role: "img" }), item = make("li", {}, canvas, make("b", { textContent: caption }), button);
  if (entry) requestAnimationFrame(() => new Signer(canvas, { close: true }).play(entry));
  return item;
}

function lookUp() {
  setExercise({ kind: "look up" }, async ({ matches }) => {
    lookUp();
    const entries = await Promise.all(matches.map(({ label }) => ask("show", { text: label })));
    write(find(".slr-lookup p"), "The likeliest first. Sign again for another search.");
    find(".slr-matches").replaceChildren(...matches.map(({ label, confidence }, at) => tile(
      `${label} ${Math.round(confidence * 100)}%${entries[at]?.kind === "spelled" ? " (spelled)" : ""}`, entries[at],
      make("button", { className: "slr-offer", textContent: "See it", value: label, dataset: { action: "open" } }),
    )));
  });
}

async function startLesson(text) {
  const [name, prompts] = await askForLesson("lesson", { text });
  if (!prompts.length) throw new Error("Nothing in that lesson can be shown. List words with commas between.");
  lesson = { text, name, prompts, at: 0, right: new Set() };
  field("lesson").value = name;
  await prompt();
}

async function prompt() {
  const { name, prompts, at, right } = lesson;
  if (root.dataset.mode !== "practise") return;
  setExercise({ kind: "rest" });
  delete judgement.dataset.right;
  if (at >= prompts.length) {
    const missed = prompts.filter((_, place) => !right.has(place));
    return write(judgement, `${name}: ${right.size} of ${prompts.length} right.${missed.length ? ` To practise: ${missed.join(", ")}.` : ""}`);
  }
  write(judgement, `Copy the signer${capture.isOn ? "" : ", once the camera is on"}. After a sign or a word, lower your hands.`);
  await show(prompts[at], (label) => `${at + 1} of ${prompts.length}: ${label}`);
  setExercise({ kind: "practise", label: prompts[at] }, (outcome) => {
    judgement.dataset.right = outcome.right;
    write(judgement, outcome.right ? "Right." : `Not yet.${outcome.seen ? ` That read as ${outcome.seen}.` : ""} ${outcome.hint}`);
    if (!outcome.right) return;
    right.add(at);
    moveOn = setTimeout(() => reporting(actions.next), 1000);
  });
}

const modes = {
  see: () => (signer.entry ? write(find(".slr-prompt"), signer.entry.label) : null, search()),
  lookup: lookUp,
  practise: () => (lesson ? prompt() : startLesson(field("lesson").value)),
};

const actions = {
  see: (button) => show(button.value),
  open: (button) => ((field("search").value = button.value), enter("see")),
  practiseShown: () => openLesson(signer.entry.label),
  again: () => (lesson.at < lesson.prompts.length ? prompt() : startLesson(lesson.text)),
  next: () => ((lesson.at = Math.min(lesson.at + 1, lesson.prompts.length)), prompt()),
  async copyLink(button) {
    const link = here(`?${new URLSearchParams({ lesson: lesson.text })}`).href, before = "Copy the lesson's link";
    await navigator.clipboard?.writeText(link).then(() => true, () => false) ? write(button, "Copied") : write(judgement, link);
    setTimeout(() => write(button, before), 1500);
  },
};

async function openLesson(text) {
  await startLesson(text);
  await enter("practise");
}

const changes = {
  slow: ({ checked }) => (signer.speed = checked ? 0.4 : 1),
  mirror: ({ checked }) => (signer.mirrored = checked),
  lesson: ({ value }) => startLesson(value),
  prompts: ({ value }) => value.trim() && startLesson(value),
};

element.addEventListener("click", ({ target }) => {
  if (target.matches("button[data-mode]")) reporting(() => enter(target.dataset.mode));
  else if (target.dataset.action) reporting(() => actions[target.dataset.action](target));
});
element.addEventListener("change", ({ target }) => changes[target.name] && reporting(() => changes[target.name](target)));
field("search").oninput = () => reporting(search);

reporting(async () => {
  const other = Object.assign(new Option("Your lesson"), { hidden: true }), linked = new URLSearchParams(location.search).get("lesson");
  field("lesson").replaceChildren(...(await ask("lessons")).map((name) => new Option(name)), other);
  await (linked ? openLesson(linked) : search());
});
