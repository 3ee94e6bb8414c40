// Asks for a token, and tries it before keeping it.

import { call, keepToken } from "../api.js";
import { fill, h } from "../dom.js";
import { sentence } from "../parts.js";

export function signInView(main, signal, why, done) {
  const field = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const remember = h("input", { type: "checkbox" });
  const problem = h("p.bad", { role: "alert" }, why && sentence(why));

  async function submit(event) {
    event.preventDefault();
    const text = field.value.trim();
    try {
      if (!/^[!-~]+$/.test(text)) throw new Error("a token is printable ASCII without spaces");
      await call("session", { as: text, signal });
    } catch (error) {
      fill(problem, sentence(error.status === 401 ? "this token is not accepted" : error.message));
      return field.select();
    }
    keepToken(text, remember.checked);
    done();
  }

  document.title = "Sign in · ltga";
  main.append(
    h(
      "form.form.sign-in",
      { onsubmit: submit },
      h("h1", null, "Sign in"),
      h("p.faint", null, "These runs are shown only to those who have a token."),
      h("label", null, "Token", field),
      h("label.inline", null, remember, "Stay signed in on this browser"),
      problem,
      h("button.primary", null, "Sign in"),
    ),
  );
  field.focus();
}
