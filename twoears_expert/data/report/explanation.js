// The panel that explains one event or turn. Users' words only ever become text nodes.

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function button(className, action, ...children) {
  const element = make("button", className, ...children);
  element.addEventListener("click", action);
  return element;
}

function dot(moment) {
  const element = make("span", `dot ${moment.kind}`);
  element.style.color = moment.colour;
  return element;
}

function markCurrent(within, element) {
  within.querySelector("[aria-current]")?.removeAttribute("aria-current");
  element?.setAttribute("aria-current", "true");
}

const seconds = (time) => `${time.toFixed(1)} s`;
const shellWord = (text) => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function highlighted(text) {
  const parts = text.split(/((?:^|\s)[%#].*|"""[^]*?"""|"[^"\n]*"|\b[A-Z]\w*)/m);
  const kind = (part) => (part[0] === '"' ? "string" : /^[A-Z]/.test(part) ? "variable" : "comment");
  return parts.map((part, index) => (index % 2 ? make("span", kind(part), part) : part));
}

class Explanation {
  static asked; // the question that was chosen last, which the next event answers first

  constructor(panel, data, hear) {
    for (const part of ["subject", "questions", "tree", "quote"]) this[part] = panel.querySelector(`.${part}`);
    Object.assign(this, { data, hear });
  }

  show(moment) {
    for (const part of [this.questions, this.tree, this.quote]) part.replaceChildren();
    if (!moment) return this.subject.replaceChildren(make("p", "hint", "This run has nothing to explain here."));
    const by = moment.who && moment.who !== "ignored" ? `by ${moment.who}` : moment.who;
    const hear = this.hear && button("hear", () => this.hear(moment), "Listen");
    this.subject.replaceChildren(
      make("h3", "", dot(moment), moment.title, make("small", "", moment.id), hear),
      make("p", "hint", [moment.when, by, moment.where].filter(Boolean).join(" · ")),
    );
    const tabs = moment.accounts.map((account, index) =>
      button("", () => ((Explanation.asked = account[0]), this.answer(account, index)), account[0]),
    );
    this.questions.replaceChildren(...tabs);
    const index = Math.max(moment.accounts.findIndex(([question]) => question === Explanation.asked), 0);
    if (tabs.length) return this.answer(moment.accounts[index], index);
    this.tree.replaceChildren(make("p", "hint", "The run holds no reasons for this."));
  }

  answer([, root, time], index) {
    [...this.questions.children].forEach((tab, at) => tab.setAttribute("aria-pressed", at === index));
    this.tree.replaceChildren(make("ul", "", this.branch(root, time, null)));
    this.tree.scrollTop = 0;
    this.tree.querySelector(".say").click();
  }

  branch([kind, text, where, own, goal, folded, reasons], inherited, shown) {
    const time = own ?? inherited;
    const say = button(
      `say ${kind}`,
      () => (markCurrent(this.tree, say), this.cite(kind, where, goal, time)),
      where && make("span", "place", where.replace(/, [^,]*:\d+/g, "")),
      seconds(time) !== shown && make("span", "at", seconds(time)),
      make("span", "text", folded && !reasons.length ? `${text} …` : text),
    );
    if (!reasons.length) return make("li", "", make("div", "line", make("span", "fold"), say));
    const below = make("ul", "", ...reasons.map((reason) => this.branch(reason, time, seconds(time))));
    const setOpen = (open) => ((below.hidden = !open), fold.setAttribute("aria-expanded", open));
    const fold = button("fold", () => setOpen(below.hidden));
    fold.setAttribute("aria-label", `Reasons why ${text}`);
    setOpen(!folded);
    return make("li", "", make("div", "line", fold, say), below);
  }

  cite(kind, where, goal, time) {
    const quotes = this.data.quotes[where].flatMap(([place, text]) => [
      make("p", "", place),
      make("pre", "", ...highlighted(text)),
    ]);
    const plain = { fact: where && `Stated by: ${where}`, absent: "It rests on the absence of this." };
    const command = ["twoears", kind === "absent" ? "why-not" : "why", this.data.file, goal, "--at", `${time}`];
    this.quote.replaceChildren(
      ...(quotes.length ? quotes : [make("p", "", plain[kind] || "A step of the line above it.")]),
      ...(goal ? [make("p", "", "To ask further: ", make("code", "", command.map(shellWord).join(" ")))] : []),
    );
  }
}
