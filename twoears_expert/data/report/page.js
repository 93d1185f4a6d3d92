// One clock for the page: it moves the playhead, turns the sheets, and places the head and the people.

const layout = JSON.parse(document.body.dataset.layout);
const [play, clock, slider, ear, earlier, later] = ["play", "clock", "time", "ear", "earlier", "later"].map((id) =>
  document.getElementById(id),
);
const state = { time: 0, sheet: -1, active: null, stopAt: Infinity };
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const across = (share) => `${100 * (layout.left + share * (layout.right - layout.left))}%`;

function blobOf(script) {
  const text = atob(script.textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Blob([bytes], { type: script.type });
}

// The angle of a track of [time, degrees] points, which goes the short way round.
function along(track, time) {
  const next = track.findIndex(([at]) => at > time);
  if (next <= 0) return track.at(next)[1];
  const [[start, from], [end, to]] = [track[next - 1], track[next]];
  return from + ((((to - from + 540) % 360) - 180) * (time - start)) / (end - start);
}

class RunView {
  static async load(article) {
    const stream = blobOf(article.querySelector(".data")).stream().pipeThrough(new DecompressionStream("gzip"));
    return new RunView(article, await new Response(stream).json());
  }

  constructor(article, data) {
    const find = (selector) => article.querySelector(selector);
    Object.assign(this, { article, data, find, chosen: null, rows: new Map() });
    this.sheets = [find(".sheet svg"), ...[...article.querySelectorAll("template")].map((t) => t.content.firstChild)];
    this.audio = find(".audio") && new Audio(URL.createObjectURL(blobOf(find(".audio"))));
    for (const name of ["play", "pause"]) this.audio?.addEventListener(name, follow);
    this.audio?.addEventListener("error", () => {
      find("header").append(make("p", "note", "This browser cannot play the page's audio, which is Opus in WebM."));
    });
    const hear = this.audio && ((moment) => (activate(this), seek(moment.start), start(moment.end)));
    this.explanation = new Explanation(find(".why"), data, hear);
    this.places = data.presences.map((_, number) => {
      const parts = [...article.querySelectorAll(`[data-presence="${number}"]`)];
      const body = parts.find((part) => part.dataset.part === "body");
      return parts.map((part) => ({ part, box: (part.dataset.part === "name" ? body : part).getBBox() }));
    });
    find(".sheet").addEventListener("click", (click) => this.clicked(click));
    find(".whole")?.addEventListener("click", (click) => (activate(this), seek(shareAt(click) * layout.duration)));
  }

  clicked(click) {
    const { event, turn } = markNear(click)?.dataset ?? {};
    const [kind, number] = event ? ["event", event] : ["turn", turn];
    const moment = this.data.moments.find((one) => one.kind === kind && `${one.number}` === number);
    if (moment) return this.choose(moment, true);
    activate(this);
    seek((state.sheet + shareAt(click)) * layout.sheet);
  }

  choose(moment, staysOnSheet) {
    activate(this);
    seek(staysOnSheet ? Math.max(moment.start, state.sheet * layout.sheet) : moment.start);
    for (const view of views) view.explain(view === this ? moment : view.counterpart(moment));
    if (staysOnSheet) this.find(".subject").scrollIntoView({ block: "nearest" });
  }

  // What another run has of the same kind at that time.
  counterpart({ kind, start, end }) {
    const gap = (one) => Math.abs(one.start - start) + Math.abs(one.end - end);
    const meanwhile = this.data.moments.filter((one) => one.kind === kind && one.start <= end && one.end >= start);
    return meanwhile.sort((a, b) => gap(a) - gap(b))[0];
  }

  explain(moment) {
    this.chosen = moment;
    this.explanation.show(moment);
    this.markChosen();
  }

  step(by) {
    const { moments } = this.data;
    const isHere = this.rows.has(this.chosen);
    const next = moments.findIndex((moment) => moment.start >= state.time);
    const index = isHere ? moments.indexOf(this.chosen) + by : (next < 0 ? moments.length : next) - (by < 0);
    if (!moments[index]) return;
    const hadFocus = this.find(".list").contains(document.activeElement);
    this.choose(moments[index], false);
    if (hadFocus) this.rows.get(this.chosen).focus({ preventScroll: true });
  }

  markChosen() {
    const list = this.find(".list ol");
    const row = this.rows.get(this.chosen);
    for (const mark of this.article.querySelectorAll(".chosen")) mark.classList.remove("chosen");
    for (const mark of this.marksOf(this.chosen)) mark.classList.add("chosen");
    markCurrent(list, row);
    // The list is one stop for the Tab key. The arrows move within it.
    [...this.rows.values()].forEach((one, index) => (one.tabIndex = (row ? one === row : !index) ? 0 : -1));
    if (row) {
      const [inner, outer] = [row, list].map((element) => element.getBoundingClientRect());
      list.scrollTop += Math.min(inner.top - outer.top, 0) + Math.max(inner.bottom - outer.bottom + 6, 0);
    }
  }

  marksOf(moment) {
    return moment ? this.find(".sheet").querySelectorAll(`[data-${moment.kind}="${moment.number}"]`) : [];
  }

  showSheet() {
    const [from, to] = [state.sheet, state.sheet + 1].map((sheet) => sheet * layout.sheet);
    this.find(".sheet svg").replaceWith(this.sheets[state.sheet]);
    this.rows.clear();
    for (const moment of this.data.moments.filter((one) => one.end >= from && one.start < to)) {
      const cells = ["when", "title", "who", "where"].map((key) => make("span", key, moment[key]));
      this.rows.set(moment, button("", () => this.choose(moment, true), dot(moment), ...cells));
      for (const mark of this.marksOf(moment)) {
        const title = mark.querySelector("title") ?? document.createElementNS(mark.namespaceURI, "title");
        title.textContent = [moment.title, moment.when, moment.who, moment.where].filter(Boolean).join(" · ");
        mark.prepend(title);
      }
    }
    const items = [...this.rows.values()].map((row) => make("li", "", row));
    this.find(".list ol").replaceChildren(...(items.length ? items : [make("li", "hint", "Nothing happened here.")]));
    this.markChosen();
    const share = (Math.min(to, layout.duration) - from) / layout.duration;
    const width = `${100 * share * (layout.right - layout.left)}%`;
    Object.assign(this.find(".window")?.style ?? {}, { left: across(from / layout.duration), width });
  }

  // The view from above was drawn as at time 0, and each part is moved on from there.
  showTime() {
    const { time } = state;
    const turned = (track) => along(track, time) - along(track, 0);
    const centre = this.find(".above svg").viewBox.baseVal.width / 2;
    this.find(".playhead").style.left = across(time / layout.sheet - state.sheet);
    for (const part of this.article.querySelectorAll("[data-head]")) part.style.rotate = `${-turned(this.data.head)}deg`;
    this.data.presences.forEach(({ kind, way, sounds }, number) => {
      const isSounding = sounds.some(([from, to]) => from <= time && time < to);
      for (const { part, box } of this.places[number]) {
        const from = new DOMPoint(box.x + box.width / 2 - centre, box.y + box.height / 2 - centre);
        const sense = { mirror: 1, rival: 0 }[part.dataset.part.replace(/\d+/, "")] ?? -1;
        const to = from.matrixTransform(new DOMMatrix().rotate(sense * turned(way)));
        part.style.translate = `${to.x - from.x}px ${to.y - from.y}px`;
        part.classList.toggle("sounding", isSounding);
        part.classList.toggle("thing", kind === "thing");
      }
    });
  }
}

// A short event or a turn is only a few pixels wide, so a near miss counts.
function markNear(click) {
  for (const reach of [0, 3, 6]) {
    for (const [x, y] of [[reach, 0], [-reach, 0], [0, reach], [0, -reach]]) {
      const mark = document.elementFromPoint(click.clientX + x, click.clientY + y)?.closest("[data-event], [data-turn]");
      if (mark) return mark;
    }
  }
}

function shareAt(click) {
  const box = click.currentTarget.getBoundingClientRect();
  return clamp(((click.clientX - box.left) / box.width - layout.left) / (layout.right - layout.left), 0, 0.9999);
}

function showTime(time) {
  state.time = clamp(time, 0, layout.duration);
  slider.value = state.time;
  clock.textContent = seconds(state.time);
  const sheet = Math.min(Math.floor(state.time / layout.sheet), layout.sheets - 1);
  if (sheet !== state.sheet) {
    state.sheet = sheet;
    for (const view of views) view.showSheet();
    if (earlier) document.getElementById("sheet").textContent = `minute ${sheet + 1} of ${layout.sheets}`;
  }
  for (const view of views) view.showTime();
}

const isPlaying = () => state.active.audio?.paused === false;

function seek(time) {
  showTime(time);
  state.stopAt = Infinity;
  if (isPlaying()) state.active.audio.currentTime = state.time;
}

function start(stopAt = Infinity) {
  const { audio } = state.active;
  if (!audio) return;
  state.stopAt = stopAt;
  audio.currentTime = state.time < audio.duration - 0.1 || !audio.duration ? state.time : 0;
  audio.play().catch(() => {}); // a pause may overtake it; a real failure raises the audio's own error event
}

const toggle = () => (isPlaying() ? state.active.audio.pause() : start());
const turnSheet = (by) => seek(clamp(state.sheet + by, 0, layout.sheets - 1) * layout.sheet);

function follow() {
  cancelAnimationFrame(state.frame);
  play.setAttribute("aria-label", isPlaying() ? "Pause" : "Play");
  if (!isPlaying()) return;
  showTime(state.active.audio.currentTime);
  if (state.time >= state.stopAt) state.active.audio.pause();
  state.frame = requestAnimationFrame(follow);
}

// The active run is the one that is heard, and that the arrow keys move through.
function activate(view) {
  if (view === state.active) return;
  const wasPlaying = state.active && isPlaying();
  state.active?.audio?.pause();
  state.active = view;
  play.disabled = !view.audio;
  if (ear) ear.selectedIndex = views.indexOf(view);
  if (wasPlaying) start();
}

function pressed(key) {
  const { target } = key;
  if (key.altKey || key.ctrlKey || key.metaKey || target.matches("select")) return;
  const step = (by) => () => (views.find((view) => view.article.contains(target)) ?? state.active).step(by);
  const actions = {
    ...(target.matches("button:not(.list *), summary") || { " ": toggle }),
    ...(target === slider || { ArrowLeft: step(-1), ArrowRight: step(1) }),
    ...(target.closest(".list") && { ArrowUp: step(-1), ArrowDown: step(1) }),
    ...(earlier && { p: () => turnSheet(-1), n: () => turnSheet(1) }),
  };
  const action = actions[key.key.length > 1 ? key.key : key.key.toLowerCase()];
  if (action) key.preventDefault(), action();
}

const views = await Promise.all([...document.querySelectorAll(".run")].map(RunView.load));
activate(views[0]);
showTime(0);
for (const view of views) view.explain(view.data.moments[0]);
play.addEventListener("click", toggle);
slider.addEventListener("input", () => seek(slider.valueAsNumber));
ear?.addEventListener("change", () => activate(views[ear.selectedIndex]));
earlier?.addEventListener("click", () => turnSheet(-1));
later?.addEventListener("click", () => turnSheet(1));
document.addEventListener("keydown", pressed);
document.body.classList.add("ready");
