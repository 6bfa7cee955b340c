// A list of decisions beside the one that is open. On a phone it shows one or the other.

import { get } from "./api.js";
import { decisionInFull, decisionRow } from "./decision.js";
import { h, put } from "./dom.js";
import { addressOf, notice, toast } from "./parts.js";

const narrow = matchMedia("(max-width: 860px)");

class Browser {
  list = h("div.rows");
  pane = h("div.pane");
  open = -1;

  constructor({ view, parameters, top, groups, loadMore, advances, instead }) {
    Object.assign(this, { view, parameters, groups, loadMore, advances });
    this.more = h("button.more", { hidden: !loadMore, onclick: () => this.extend() }, "Show older");
    this.element = h(
      "div.browser",
      { onlabelled: (event) => this.update(event.detail) },
      h("div.finder", top, groups.length ? h("div.scroll", this.list, this.more) : instead),
      h("div.reader", groups.length > 0 && [this.stepper(), this.pane]),
    );
    this.drawList();
  }

  address(id) {
    return addressOf(this.view, { ...this.parameters, focus: "", id });
  }

  stepper() {
    const step = (text, key, by) =>
      h(
        "button.plain",
        { "aria-keyshortcuts": key, onclick: () => this.show(this.open + by) },
        text,
        h("kbd", key.toUpperCase()),
      );
    const back = () => {
      this.element.classList.remove("reading");
      history.replaceState(null, "", this.address(""));
    };
    return h(
      "div.stepper",
      h("button.plain.back", { onclick: back }, "← List"),
      step("Previous", "k", -1),
      step("Next", "j", 1),
    );
  }

  drawList() {
    put(
      this.list,
      this.groups.map((group, index) => {
        const row = decisionRow(group, this.address(group[0].id));
        row.ariaCurrent = index === this.open ? "true" : null;
        row.addEventListener("click", (event) => {
          if (event.ctrlKey || event.metaKey) return;
          event.preventDefault();
          if (narrow.matches) history.pushState(null, "", row.hash); // so that Back returns to the list
          this.show(index);
        });
        return row;
      }),
    );
  }

  async extend() {
    const older = await this.loadMore(this.groups.at(-1)[0]).catch((error) => toast(error.message));
    if (!older) return;
    this.groups.push(...older.groups);
    this.more.hidden = older.last;
    this.drawList();
  }

  async show(index) {
    const group = this.groups[index];
    if (!group) return;
    const moved = index !== this.open;
    this.open = index;
    this.drawList();
    // Until it has loaded, a shortcut must not label the decision that is still on the screen.
    for (const button of this.pane.querySelectorAll(".teach")) button.disabled = true;
    const content = await get(`decisions/${group[0].id}`).then(
      (decision) => decisionInFull(decision, group),
      (error) => notice(error.message),
    );
    if (index !== this.open) return;
    put(this.pane, content);
    this.element.classList.add("reading");
    if (!this.element.isConnected) return;
    history.replaceState(null, "", this.address(group[0].id));
    this.list.children[index].scrollIntoView({ block: "nearest" });
    if (moved) (narrow.matches ? window : this.pane).scrollTo(0, 0);
  }

  update({ decisions, undone }) {
    const labels = new Map(decisions.map((decision) => [decision.id, decision.label]));
    for (const each of this.groups.flat()) {
      if (labels.has(each.id)) each.label = labels.get(each.id);
    }
    const changed = this.groups.findIndex((group) => labels.has(group[0].id));
    if (changed < 0) return;
    if (undone) return this.show(changed);
    const onward = this.advances && changed === this.open && changed + 1 < this.groups.length;
    this.show(this.open + (onward ? 1 : 0));
  }
}

export async function browse(options) {
  const browser = new Browser(options);
  const named = options.groups.findIndex((group) => group[0].id === options.parameters.id);
  if (named >= 0 || !narrow.matches) await browser.show(Math.max(0, named));
  return browser.element;
}
