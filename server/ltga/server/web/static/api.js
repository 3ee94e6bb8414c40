// Calls to the server. The token is no cookie: a browser would send that to every port of a host.

/** Has the events "connection", whose detail says whether there is one, and "refused". */
export const server = new EventTarget();

export class Unreachable extends Error {}

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const token = () => sessionStorage.getItem("token") ?? localStorage.getItem("token");

export function keepToken(text, beyondThisTab) {
  forgetToken();
  (beyondThisTab ? localStorage : sessionStorage).setItem("token", text);
}

export function forgetToken() {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem("token");
}

export const runPath = (id, part) => `runs/${encodeURIComponent(id)}${part ? `/${part}` : ""}`;

/** With a `body` it changes something. */
export async function call(path, { body, signal, as = token() } = {}) {
  const headers = {
    "Content-Type": "application/json",
    ...(as && { Authorization: `Bearer ${as}` }),
  };
  const sent = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, signal };
  let response, answer;
  try {
    response = await fetch(`api/${path}`, sent);
    answer = await response.json();
  } catch (error) {
    if (error.name === "AbortError") throw error;
  }
  // What is not JSON comes from a proxy, and 503 from a server that is stopping.
  const isConnected = answer !== undefined && response.status !== 503;
  server.dispatchEvent(new CustomEvent("connection", { detail: isConnected }));
  if (!isConnected) throw new Unreachable("The server cannot be reached.");
  if (response.status === 401 && as === token()) server.dispatchEvent(new Event("refused"));
  if (!response.ok) throw new Refusal(response.status, answer.error);
  return answer;
}

/** Only a form can both keep the token out of the address and let the browser stream to disk. */
export async function download(id, which) {
  // A form that fails would take the user away from the page, which tells of the fault itself.
  if (!(await call(runPath(id)).catch(() => null))) return;
  const form = Object.assign(document.createElement("form"), { method: "post", hidden: true });
  form.action = `api/${runPath(id, `download?which=${which}`)}`;
  form.append(
    Object.assign(document.createElement("input"), {
      type: "hidden",
      name: "token",
      value: token() ?? "",
    }),
  );
  document.body.append(form);
  form.submit();
  form.remove();
}
