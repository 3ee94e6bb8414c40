// Light or dark: as the system has it, until the user chooses the other.

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** Has the event "change". */
export const theme = new EventTarget();

export function offerThemes(button) {
  const system = () => (systemIsDark.matches ? "dark" : "light");
  const other = () => ((localStorage.getItem("theme") ?? system()) === "dark" ? "light" : "dark");

  function apply() {
    document.documentElement.dataset.theme = localStorage.getItem("theme") ?? system();
    button.textContent = other() === "dark" ? "◐ Dark" : "◐ Light";
    button.ariaLabel = `Switch to the ${other()} theme`;
    theme.dispatchEvent(new Event("change"));
  }

  button.onclick = () => {
    if (other() === system()) localStorage.removeItem("theme");
    else localStorage.setItem("theme", other());
    apply();
  };
  systemIsDark.onchange = apply;
  apply();
}

/** The present value of a colour of the style sheet, for charts. */
export function color(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
