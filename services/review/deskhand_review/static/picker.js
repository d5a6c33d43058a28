// A dialog that searches as one types. The server sends the choices, as buttons.

import { load } from "./load.js";

/** `choose` gets the chosen button's value. The dialog stays open if it throws. */
export function picker(dialog, choose) {
  const field = dialog.querySelector("input");
  const choices = dialog.querySelector(".choices");
  const fail = () => (choices.textContent = choices.dataset.failure);
  let latest;

  function search() {
    const query = new URLSearchParams({ q: field.value });
    const ours = load(`${dialog.dataset.source}?${query}`)
      .then((found) => ours === latest && choices.replaceChildren(...found.body.children))
      .catch(fail);
    latest = ours;
  }

  document.querySelector(`[data-opens="${dialog.id}"]`).addEventListener("click", () => {
    field.value = "";
    choices.replaceChildren();
    search();
  });
  field.addEventListener("input", search);

  dialog.addEventListener("keydown", async (event) => {
    if (event.isComposing) return;
    const stops = [field, ...choices.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    } else if (event.key === "Enter" && event.target === field) {
      await latest;
      choices.querySelector("button")?.click();
    }
  });

  choices.addEventListener("click", async ({ target }) => {
    const button = target.closest("button");
    if (button) await choose(button.value).then(() => dialog.close(), fail);
  });
}
