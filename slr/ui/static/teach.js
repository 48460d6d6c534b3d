// Teaching, in the Learn tab. The server makes and checks the examples, and this browser keeps them.
const MOST_A_SIGN = 5;
const say = (text) => write(find(".slr-teaching"), text);
const examples = () => taught().checkpoint?.examples ?? [];
let changing = Promise.resolve();

// One change at a time, each from the checkpoint that the one before left.
function change(next, off = taught().off) {
  return (changing = changing.catch(() => {}).then(async () => {
    const wanted = next(taught().checkpoint ?? { examples: [] });
    const { checkpoint, shown } = wanted ? await ask("taught", { text: JSON.stringify(wanted) }) : { shown: [] };
    const before = JSON.stringify(taught());
    window.slrTaught = { checkpoint, off };
    field("use").value = off ? "off" : checkpoint?.alone ? "alone" : "beside";
    find(".slr-taught").replaceChildren(...shown.map((entry, at) => tile(entry.label, entry,
      make("button", { className: "slr-offer", textContent: "Remove", ariaLabel: `Remove ${entry.label}`, value: at, dataset: { action: "remove" } }))));
    if (before === JSON.stringify(taught())) return;
    window.dispatchEvent(new CustomEvent("slr-taught"));
    if (!keep("localStorage", "slr-taught", taught())) throw new Error("This browser keeps nothing for this page, so download your signs before you leave.");
  }));
}

function nameToTeach(more) {
  const label = field("label").value.trim();
  if (!label) throw (field("label").focus(), new Error("Give the sign a name first."));
  if (examples().filter((each) => each.label === label).length + more > MOST_A_SIGN) throw new Error(`A sign takes ${MOST_A_SIGN} examples at most. Remove one first.`);
  return label;
}

async function add(example) {
  await change((old) => ({ ...old, examples: [...old.examples, example] }), false);
  say(`Learned ${example.label}. It works in Live and Clips now; more examples make it surer.`);
}

modes.teach = () => change((old) => old.examples.length && old);

Object.assign(actions, {
  record() {
    const label = nameToTeach(1), kind = field("kind").value;
    say(kind === "shape" ? `Hold ${label} still for a second.` : `Sign ${label} once, then lower your hands.`);
    setExercise({ kind: `record ${kind}`, label }, ({ example }) => add(example));
    return capture.start();
  },
  remove(button) {
    const gone = JSON.stringify(examples()[button.value]);
    return change((old) => {
      const at = old.examples.findIndex((each) => JSON.stringify(each) === gone), left = old.examples.filter((_, own) => own !== at);
      return left.length && { ...old, examples: left };
    });
  },
  download() {
    if (!examples().length) throw new Error("Teach a sign first.");
    const href = URL.createObjectURL(new Blob([JSON.stringify(taught().checkpoint)], { type: "application/json" }));
    make("a", { href, download: "my-signs.json" }).click();
    URL.revokeObjectURL(href);
  },
});

function takeFiles(input) {
  const files = [...input.files];
  input.value = ""; // so that the same file can be chosen again
  return files;
}

Object.assign(changes, {
  label: ({ value }) => [...value.trim()].length === 1 && (field("kind").value = "shape"),
  use: ({ value }) => change((old) => old.examples.length && { ...old, alone: value === "alone" }, value === "off"),
  async examples(input) {
    const files = takeFiles(input), label = nameToTeach(files.length);
    for (const file of files) {
      say(`Reading ${file.name}…`);
      const example = upload(file).then(({ path }) => ask("example", { path, label, static: field("kind").value === "shape" }));
      await add(await example.finally(() => say("")));
    }
  },
  // Its signs join those that are here, so that loading loses none.
  async checkpoint(input) {
    const [file] = takeFiles(input);
    if (file.size > MOST_BYTES) throw new Error(`${file.name} is too large for this page. It loads with slr serve --model.`);
    const { checkpoint } = await ask("taught", { text: await file.text() });
    const distinct = (all) => [...new Set(all.map((each) => JSON.stringify(each)))].map((each) => JSON.parse(each));
    await change((old) => ({ ...checkpoint, examples: distinct([...old.examples, ...checkpoint.examples]) }), false);
    say(`Loaded ${file.name}.`);
  },
});
