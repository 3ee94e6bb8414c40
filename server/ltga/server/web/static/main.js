// Finds out who the user is, and shows the view that the address names.

import { address } from "./address.js";
import { forgetToken, server, token } from "./api.js";
import { fill, h } from "./dom.js";
import { button, clip, empty, failure } from "./parts.js";
import { offerThemes } from "./theme.js";
import { compareView } from "./views/compare.js";
import { listView } from "./views/list.js";
import { runView } from "./views/run.js";
import { signInView } from "./views/sign-in.js";
import { watch } from "./watch.js";

const main = document.querySelector("main");
let session = null,
  leaving = new AbortController();

/** Ends the present view. A view gets an empty `main`, and works until its signal aborts. */
function show(view, ...more) {
  leaving.abort();
  leaving = new AbortController();
  main.replaceChildren();
  document.title = "ltga";
  view(main, leaving.signal, ...more);
}

function route() {
  if (!session) return;
  const [first, id] = address().parts;
  if (first === "runs" && id) show(runView, id, session);
  else if (first === "compare") show(compareView);
  else if (!first && session.only_run) show(runView, session.only_run, session);
  else show(listView, session);
}

function setSession(given) {
  session = given;
  const isSignedIn = Boolean(given?.takes_tokens);
  fill(
    document.querySelector("#account"),
    isSignedIn && [
      h("span.faint", null, clip(given.name)),
      button("Sign out", () => askForToken(""), { class: "quiet" }),
    ],
  );
}

function start() {
  show((main, signal) => {
    fill(main, empty("", "Connecting…"));
    watch(signal, () => "session", {
      always: true,
      show(given) {
        setSession(given);
        route();
      },
      fail(error) {
        if (token()) askForToken(error.message);
        else fill(main, failure("This page is not open to you", error));
      },
    });
  });
}

function askForToken(why) {
  forgetToken();
  setSession(null);
  show(signInView, why, start);
}

server.addEventListener("refused", () =>
  askForToken(token() ? "the token is no longer accepted" : ""),
);
server.addEventListener("connection", ({ detail: isConnected }) => {
  document.body.classList.toggle("disconnected", !isConnected);
  fill(document.querySelector("#connection"), !isConnected && "Disconnected. Trying again…");
});
addEventListener("hashchange", () => {
  route();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
offerThemes(document.querySelector("#theme"));
start();
