import { token } from "../api.js";
import { h } from "../dom.js";
import { notice } from "../parts.js";

export default function signIn(refused, proceed) {
  const field = h("input", {
    id: "token",
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const submit = (event) => {
    event.preventDefault();
    token.set(field.value);
    proceed();
  };
  return h(
    "form.card.sign-in",
    { onsubmit: submit },
    h("h1.brand", h("img", { src: "logo.svg", alt: "" }), "nearword"),
    h(
      "p",
      "This page shows people’s mail. To open it, run ",
      h("code", "sudo nearword token"),
      " on the mail server.",
    ),
    refused && notice("That token was refused."),
    h("label", { for: "token" }, "Token"),
    field,
    h("button.primary", "Sign in"),
  );
}
