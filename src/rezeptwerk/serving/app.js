// All that the model wrote goes into the page as text, never as markup.
const $ = (id) => document.getElementById(id);
const DARKEST = 215;
const HINT = $("caption").textContent;

let offer = null;
// The chosen photo, the list on show, whether that is the user's, and the requests that wait for each other.
let dish = null;
// What each ingredient and each word lights up.
const lights = new WeakMap();

async function ask(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer.");
  });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  const detail = Array.isArray(answer.detail) ? answer.detail[0].msg : answer.detail;
  throw new Error(detail ?? `The server answered with status ${response.status}.`);
}

// This makes the server load the model, so it waits for the first photo.
async function loadOffer() {
  offer = await ask("api/model");
  $("names").replaceChildren(...offer.ingredients.map((name) => new Option(name)));
  $("run").textContent = `Run ${offer.run} ·`;
  $("notice").textContent = offer.notice ?? "";
}

async function requestRecipe(own, ingredients, without) {
  const file = await own.file;
  if (!offer) await loadOffer();
  if (file.size > offer.max_bytes) {
    throw new Error(`The photo is larger than ${offer.max_bytes / 1e6} MB. Scale it down.`);
  }
  // A copy in memory outlasts the file. Sending a file that has moved would fail like a server that is down.
  own.content ??= await file.arrayBuffer().catch(() => {
    throw new Error("The file cannot be read. It may have been moved or changed: choose it again.");
  });
  const body = new FormData();
  body.set("photo", new Blob([own.content]));
  body.set("beam", $("beam").value);
  body.set("rerank", $("rerank").checked && !$("rerank").disabled);
  ingredients.forEach((name) => body.append("ingredients", name));
  if (ingredients.length) ["", ...without].forEach((name) => body.append("without", name));
  const recipe = await ask("api/recipe", { method: "POST", body });
  if (recipe.run !== offer.run) await loadOffer();
  return recipe;
}

async function fetchSample(address) {
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) throw new Error("The sample cannot be loaded. Load this page again.");
  return response.blob();
}

// `file` may be a promise of one.
function choosePhoto(file) {
  if (!file || file === dish?.file) return;
  dish = { file, ingredients: [], without: [], isEdited: false, queue: Promise.resolve(), waiting: 0 };
  $("recipe").hidden = true;
  $("error").textContent = "";
  showWaiting();
}

// `edit` gets the list as the edits before it have left it. An empty result asks for the model's list.
function write(form, edit, onRefusal = () => {}) {
  const own = dish;
  $("error").textContent = "";
  own.waiting += 1;
  showWaiting();
  own.queue = own.queue.then(async () => {
    try {
      if (own !== dish) return;
      const wanted = edit(own.ingredients);
      const isEdited = wanted.length > 0;
      const without = [...own.without, ...own.ingredients].filter((name) => isEdited && !wanted.includes(name));
      const recipe = await requestRecipe(own, wanted, without);
      // What the user has asked for stays in the list, even if this recipe could not use it.
      const ingredients = isEdited ? recipe.ingredients : [...new Set(recipe.lines.map((line) => line.name))];
      Object.assign(own, { ingredients, without: without.filter((name) => !ingredients.includes(name)), isEdited });
      if (own !== dish) return;
      show(recipe);
      if (form === $("request")) $("recipe").scrollIntoView();
    } catch (error) {
      if (own !== dish) return;
      onRefusal();
      form.after($("error"));
      $("error").textContent = error.message;
      $("error").scrollIntoView({ block: "nearest" });
    } finally {
      own.waiting -= 1;
      showWaiting();
    }
  });
}

function showWaiting() {
  $("status").textContent = dish.waiting ? "Writing …" : "";
  $("recipe").ariaBusy = dish.waiting > 0;
}

function show(recipe) {
  const focused = document.activeElement.closest("#ingredients li, #instructions span, #reset");
  const regionsOf = (line) => (recipe.found[line.ingredient] ? recipe.regions[line.ingredient] : null);
  const unused = recipe.ingredients.filter((_, i) => dish.isEdited && !recipe.lines.some((l) => l.ingredient === i));
  const lines = [...recipe.lines, ...unused.map((name) => ({ name, text: `${name} (not used)` }))];
  const items = lines.map((line) => ingredient(line, regionsOf(line)));
  $("origin").replaceChildren(
    ...(recipe.source
      ? ["Retrieved, since no written recipe was good enough: ", ...reference(recipe.source, recipe.version)]
      : ["Written by the model."]),
  );
  $("kcal").textContent =
    recipe.kcal === null
      ? "Too few amounts are known to estimate its calories."
      : `An estimated ${(Math.round(recipe.kcal / 10) * 10).toLocaleString("en")} kcal in the whole recipe.`;
  $("faults").textContent = [...recipe.problems, ...recipe.unmet].join(" ");
  $("photo").src = recipe.photo;
  $("title").textContent = recipe.title;
  $("shade").width = $("shade").height = recipe.grid;
  $("ingredients").replaceChildren(...items);
  $("instructions").replaceChildren(...recipe.words.map(word));
  $("similar").replaceChildren(...recipe.similar.map((other) => similarRecipe(other, recipe.version)));
  $("training").hidden = !recipe.similar.length;
  $("reset").hidden = !dish.isEdited;
  $("recipe").hidden = false;
  // The element that had the focus is gone, and a keyboard would start again at the top.
  if (focused) {
    const same = items.find((item) => item.dataset.name === focused.dataset.name);
    (same ?? $("ingredients")).focus({ preventScroll: true });
  }
  light(document.activeElement);
}

function similarRecipe(recipe, version) {
  const item = document.createElement("li");
  item.append(...reference(recipe, version));
  return item;
}

// The title leads to the data browser, if that is served, and the source to the recipe's own page.
function reference({ recipe_id, title, source, url }, version) {
  const link = (text, href) => Object.assign(document.createElement("a"), { textContent: text, href });
  const recipes = $("recipe").dataset.recipes;
  // An import may call anything a URL, such as a script.
  const isWeb = /^https?:\/\//i.test(url ?? "");
  return [
    recipes ? link(title, `${recipes}${encodeURIComponent(recipe_id)}?version=${version}`) : title,
    " (",
    isWeb ? link(source, url) : source,
    ")",
  ];
}

function ingredient({ name, text }, regions) {
  const item = Object.assign(document.createElement("li"), { tabIndex: 0, className: regions ? "" : "added" });
  item.dataset.name = name;
  item.append(Object.assign(document.createElement("span"), { textContent: text }));
  if (dish.ingredients.length > 1) {
    const button = Object.assign(document.createElement("button"), { textContent: "×", ariaLabel: `Remove ${name}` });
    button.onclick = () => remove(item, name);
    item.append(button);
  }
  const caption = regions ? HINT : `The model did not find ${name} in the photo.`;
  return withLight(item, { regions: regions ?? [], caption });
}

function remove(item, name) {
  const without = (names) => {
    const others = names.filter((other) => other !== name);
    if (!others.length) throw new Error("A recipe needs at least one ingredient.");
    return others;
  };
  item.classList.add("removed");
  write($("correction"), without, () => item.classList.remove("removed"));
}

// The text is one stop for the Tab key, and the arrow keys move within it.
function word({ text, lines }, place) {
  const span = Object.assign(document.createElement("span"), { textContent: text, tabIndex: place ? -1 : 0 });
  span.onkeydown = (event) => {
    const next = {
      ArrowLeft: span.previousSibling,
      ArrowRight: span.nextSibling,
      Home: span.parentNode.firstChild,
      End: span.parentNode.lastChild,
    }[event.key];
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
  span.addEventListener("focus", () => {
    for (const other of span.parentNode.children) other.tabIndex = other === span ? 0 : -1;
  });
  return withLight(span, { lines });
}

// What has the focus stays lit, as after a tap. A pointer lights something else for as long as it is there.
function withLight(element, what) {
  lights.set(element, what);
  element.onpointerenter = element.onfocus = () => light(element);
  element.onpointerleave = () => light(document.activeElement);
  element.onblur = () => light(null);
  // Safari gives a tapped element no focus by itself.
  element.onclick = () => element.focus();
  return element;
}

function light(element) {
  const { regions = [], lines = [], caption = HINT } = lights.get(element) ?? {};
  lightPhoto(regions);
  lightLines(lines);
  $("caption").textContent = caption;
}

function relativeToGreatest(shares) {
  const greatest = Math.max(...shares, 1e-9);
  return shares.map((share) => share / greatest);
}

// One canvas pixel a region; the browser's scaling blends them.
function lightPhoto(shares) {
  const { width, height } = $("shade");
  const shade = new ImageData(width, height);
  relativeToGreatest(shares).forEach((light, region) => (shade.data[4 * region + 3] = DARKEST * (1 - light)));
  $("shade").getContext("2d").putImageData(shade, 0, 0);
}

function lightLines(lines) {
  [...$("ingredients").children].forEach((item, i) => item.style.setProperty("--light", 0.8 * lines.includes(i)));
}

$("file").onchange = () => choosePhoto($("file").files[0]);
for (const sample of document.querySelectorAll("#samples button")) {
  sample.onclick = () => {
    $("file").value = "";
    choosePhoto(fetchSample(sample.dataset.address));
    write($("request"), () => []);
  };
}
$("beam").oninput = () => ($("rerank").disabled = $("beam").valueAsNumber < 2);
$("request").onsubmit = (event) => {
  event.preventDefault();
  choosePhoto($("file").files[0]);
  if (!dish) return $("file").click();
  write($("request"), (names) => (dish.isEdited ? names : []));
};
$("correction").onsubmit = (event) => {
  event.preventDefault();
  const name = $("name").value;
  $("name").value = "";
  write($("correction"), (names) => [...names, name], () => ($("name").value ||= name));
};
$("reset").onclick = () => write($("correction"), () => []);
