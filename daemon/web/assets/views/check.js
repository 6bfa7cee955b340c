import { post } from "../api.js";
import { reasonNotice, scoreText } from "../decision.js";
import { h, put } from "../dom.js";
import { evidenceList, messageBody, subjectOf } from "../explanation.js";
import { badge, heading, notice } from "../parts.js";

const explained = (result) =>
  h(
    "div.card.pane",
    h(
      "article.decision",
      h(
        "header",
        result.subject && h("h2", subjectOf(result)),
        h(
          "div.verdict",
          h(
            "p.outcome",
            badge(result.verdict),
            h("b", scoreText(result.score)),
            h("bdi", result.from),
          ),
        ),
        reasonNotice(result),
      ),
      h("div.columns", messageBody(result.message), evidenceList(result.evidence)),
    ),
  );

export default async function check() {
  const result = h("div", { "aria-live": "polite" });
  const judge = async (event) => {
    event.preventDefault();
    put(result, await post("check", field.value).then(explained, (error) => notice(error.message)));
  };
  const field = h("textarea", {
    id: "pasted",
    rows: 7,
    required: true,
    spellcheck: "false",
    "data-focus": true,
    "aria-label": "Message",
    placeholder: "Paste a whole message with its headers, or just some text",
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && judge(event),
  });
  return h(
    "div.page",
    heading("Check", "See how the live model judges a message. Nothing is logged or learned."),
    h(
      "form.paste",
      { onsubmit: judge },
      field,
      h("button.primary", "Check", h("kbd", "Ctrl+Enter")),
    ),
    result,
  );
}
