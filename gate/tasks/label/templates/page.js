const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { tasks } = data;
const schemes = new Map(data.dimensions.map((scheme) => [scheme.name, scheme]));
const CANNOT_TELL_KEY = "x";

// By the case's code: { case, ratings, note, at }. A rating of null is "cannot tell".
const answers = new Map();
let position = 0;
let active = "";
let language = "en";
let canStore = true;
let isDownloaded = true;

// Storage. Each case has a key of its own, so that two tabs do not overwrite each other.

function withStorage(use) {
  try {
    return use(window.localStorage);
  } catch {
    canStore = false;
    byId("no-storage").hidden = false;
    return null;
  }
}

const stored = (name) => withStorage((storage) => storage.getItem(`${data.store}:${name}`));
const store = (name, text) => withStorage((storage) => storage.setItem(`${data.store}:${name}`, text));

function readStored() {
  for (const task of canStore ? tasks : []) {
    const answer = JSON.parse(stored(task.code) ?? "null");
    // An earlier page may have asked other questions, or on another scale.
    const fits = ([name, level]) => Object.hasOwn(task.asked, name) && choices(name).some((each) => each.level === level);
    if (answer) answers.set(task.code, { ...answer, ratings: Object.fromEntries(Object.entries(answer.ratings).filter(fits)) });
  }
}

function keep(answer) {
  answers.set(answer.case, answer);
  store(answer.case, JSON.stringify(answer));
}

function change(edit) {
  const { code } = tasks[position];
  const answer = answers.get(code) ?? { case: code, ratings: {}, note: "" };
  keep({ ...answer, ...edit(answer), at: new Date().toISOString() });
  isDownloaded = false;
}

// What is asked, and what is done.

const asked = (task) => data.dimensions.map(({ name }) => name).filter((name) => Object.hasOwn(task.asked, name));
const ratingsOf = (task) => answers.get(task.code)?.ratings ?? {};
const unanswered = (task) => asked(task).filter((name) => !Object.hasOwn(ratingsOf(task), name));
const isOpen = (task) => unanswered(task).length > 0;

function choices(name) {
  const { levels } = schemes.get(name);
  // On a scale such as 0 to 3, each level's key is the level itself.
  const areNumbers = levels.every((level) => /^-?[0-9.]+$/.test(level));
  const keyOf = (level, index) => [areNumbers ? level : String(index + 1)].find((key) => key.length === 1) ?? "";
  return [
    ...levels.map((level, index) => ({ level, key: keyOf(level, index) })),
    { level: null, key: CANNOT_TELL_KEY },
  ];
}

// Drawing. Text from the cases only ever becomes a text node.

function word(name, values = {}) {
  return data.words[language][name].replace(/[{](\w+)[}]/g, (_, key) => values[key]);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const lines = (text) => text.map(([line, dir]) => element("span", { className: "line", dir }, line));

function turn(title, text, kind, locale) {
  const words = element("div", { className: "words", lang: locale }, ...lines(text));
  return element("div", { className: `turn ${kind}` }, ...(title ? [element("b", {}, title)] : []), words);
}

function opinions(said) {
  const items = said.map(([level, note]) =>
    element("li", {}, element("strong", {}, level), ...lines(note)),
  );
  return element("div", { className: "opinions" }, element("b", {}, word("opinions")), element("ul", {}, ...items));
}

function question(task, name) {
  const buttons = choices(name).map(({ level, key }) => {
    const hint = element("kbd", { hidden: !key }, key.toUpperCase());
    hint.setAttribute("aria-hidden", "true");
    const button = element("button", { className: level === null ? "unsure" : "" }, hint, level ?? word("cannotTell"));
    button.setAttribute("aria-pressed", ratingsOf(task)[name] === level);
    if (key) button.setAttribute("aria-keyshortcuts", key);
    // The second half of a double tap would land on the next case, unread.
    button.onclick = (event) => event.detail > 1 || rate(name, level);
    return button;
  });
  const said = task.asked[name];
  const group = element(
    "fieldset",
    {},
    element("legend", {}, name),
    ...(said.length ? [opinions(said)] : []),
    element("div", { className: "choices" }, ...buttons),
  );
  group.dataset.name = name;
  group.addEventListener("focusin", () => activate(name));
  return group;
}

function activate(name) {
  active = name;
  for (const group of byId("questions").children) group.classList.toggle("active", group.dataset.name === name);
  byId("guide").hidden = !schemes.get(name).guide.length;
  byId("guide-title").textContent = `${word("guide")}: ${name}`;
  byId("guide-text").replaceChildren(...lines(schemes.get(name).guide));
}

function draw() {
  const task = tasks[position];
  const known = ["user", "assistant", "system"];
  const done = tasks.length - tasks.filter(isOpen).length;
  byId("position").textContent = word("position", { n: position + 1, total: tasks.length });
  byId("turns").replaceChildren(
    ...task.turns.map(([role, text]) =>
      known.includes(role) ? turn(word(role), text, role, task.locale) : turn(role, text, "", task.locale),
    ),
    ...task.fields.map(([name, text]) => turn(name, text, "field", "")),
  );
  byId("questions").replaceChildren(...asked(task).map((name) => question(task, name)));
  activate(active);
  byId("note").value = answers.get(task.code)?.note ?? "";
  byId("progress").textContent = word("progress", { n: done, total: tasks.length });
  Object.assign(document.querySelector("progress"), { max: tasks.length, value: done });
  byId("back").disabled = position === 0;
  byId("next").disabled = position === tasks.length - 1;
  byId("first-open").hidden = [-1, position].includes(tasks.findIndex(isOpen));
  byId("finished").hidden = done < tasks.length;
}

function translate(chosen) {
  language = document.documentElement.lang = byId("language").value = chosen;
  document.title = `${word("title")}: ${data.rater}`;
  for (const each of document.querySelectorAll("[data-word]")) each.textContent = word(each.dataset.word);
  byId("rater").textContent = word("for", data);
  byId("first-step").textContent = word(data.rulings ? "stepRule" : "stepRate");
  byId("language").setAttribute("aria-label", word("chooseLanguage"));
}

// What the rater does.

function show(index) {
  position = Math.max(0, Math.min(index, tasks.length - 1));
  active = unanswered(tasks[position])[0] ?? asked(tasks[position])[0];
  draw();
}

function go(index) {
  show(index);
  byId("position").focus({ preventScroll: true });
  byId("position").scrollIntoView({ block: "nearest" });
}

function rate(name, level) {
  const task = tasks[position];
  const isCorrection = !isOpen(task);
  change(({ ratings }) => ({ ratings: { ...ratings, [name]: level } }));
  byId("help").open = false;
  byId("status").textContent = word("rated", { n: position + 1, dimension: name, level: level ?? word("cannotTell") });
  const following = unanswered(task)[0] ?? asked(task)[asked(task).indexOf(name) + 1];
  const open = [tasks.findIndex((each, index) => index > position && isOpen(each)), tasks.findIndex(isOpen)];
  const next = open.find((index) => index >= 0);
  if (following !== undefined && (isOpen(task) || isCorrection || next === undefined)) {
    active = following;
    draw();
    const group = byId("questions").querySelector(".active");
    group.tabIndex = -1;
    group.focus();
  } else if (next !== undefined) {
    go(next);
  } else {
    draw();
    byId("finished").focus();
  }
}

function download() {
  const content = { calibration_gate_answers: 1, rater: data.rater, rulings: data.rulings, answers: [...answers.values()] };
  const file = `${data.rulings ? "rulings" : "answers"}-${data.rater.replace(/[^\p{L}\p{N}]+/gu, "-")}.json`;
  const blob = new Blob([JSON.stringify(content, null, 1)], { type: "application/json" });
  element("a", { href: URL.createObjectURL(blob), download: file }).click();
  isDownloaded = true;
  byId("status").textContent = word("downloaded", { file });
}

function ownAnswers(text) {
  try {
    const content = JSON.parse(text);
    const codes = new Set(tasks.map(({ code }) => code));
    const fits = (answer) => codes.has(answer.case) && answer.ratings?.constructor === Object;
    return content.rulings === data.rulings ? content.answers.filter(fits) : [];
  } catch {
    return [];
  }
}

async function load(file) {
  const own = ownAnswers(await file.text());
  for (const answer of own) {
    // Of two answers to a question, the later one stays.
    const both = [answer, answers.get(answer.case) ?? answer].sort((a, b) => (a.at < b.at ? -1 : 1));
    keep({ ...both[1], note: both[1].note || both[0].note, ratings: { ...both[0].ratings, ...both[1].ratings } });
  }
  go(tasks.findIndex(isOpen));
  byId("status").textContent = own.length ? word("loaded", { n: own.length }) : word("notYours");
  byId("file").value = "";
}

function pressed(event) {
  if (event.target.id === "note" && event.key === "Escape") return go(position);
  // A held key would rate cases that nobody has read.
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches("textarea, select")) return;
  const choice = choices(active).find(({ key }) => key === event.key.toLowerCase());
  if (choice) rate(active, choice.level);
  else if (event.key === "ArrowLeft") go(position - 1);
  else if (event.key === "ArrowRight") go(position + 1);
  else return;
  event.preventDefault();
}

document.addEventListener("keydown", pressed);
byId("note").oninput = ({ target }) => change(() => ({ note: target.value }));
byId("back").onclick = () => go(position - 1);
byId("next").onclick = () => go(position + 1);
byId("first-open").onclick = () => go(tasks.findIndex(isOpen));
byId("download").onclick = download;
byId("load").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => target.files[0] && load(target.files[0]);
byId("language").append(...Object.entries(data.words).map(([value, own]) => element("option", { value, lang: value }, own.language)));
byId("language").onchange = ({ target }) => {
  store("language", target.value);
  translate(target.value);
  draw();
};
window.addEventListener("storage", () => {
  readStored();
  draw();
});
window.addEventListener("beforeunload", (event) => canStore || isDownloaded || event.preventDefault());

store("opened", "yes");
readStored();
const wished = [stored("language"), data.language, ...navigator.languages.map((tag) => tag.split("-")[0])];
translate(wished.find((each) => Object.hasOwn(data.words, each)) ?? "en");
byId("help").open = answers.size === 0;
byId("no-script").hidden = true;
byId("app").hidden = false;
show(tasks.findIndex(isOpen));
