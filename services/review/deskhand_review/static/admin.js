// What the admin pages' forms can ask for in their markup:
//
//   data-sends         Ctrl+Enter anywhere in the form presses this button
//   data-most-bytes    a field refuses more, saying data-too-large, before anything is sent
//   data-guarded       a form asks before its changes are left behind; "changed" if it begins so

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
  event.preventDefault();
  event.target.form?.querySelector("[data-sends]")?.click();
});

document.addEventListener("input", ({ target }) => {
  if (target.form?.matches("[data-guarded]")) target.form.dataset.guarded = "changed";
  if (!target.dataset.mostBytes) return;
  const { size } = new Blob(target.files ?? [target.value]);
  target.setCustomValidity(size > target.dataset.mostBytes ? target.dataset.tooLarge : "");
  if (target.files) target.reportValidity();
});

// On the window, so that a form whose question was declined is known not to be leaving.
let sending = false;
addEventListener("submit", (event) => (sending = !event.defaultPrevented));
addEventListener("beforeunload", (event) => {
  if (!sending && document.querySelector("[data-guarded=changed]")) event.preventDefault();
});
