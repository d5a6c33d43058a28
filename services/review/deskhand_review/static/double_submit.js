// Makes a second click on a form's button do nothing, wherever it lands.
//
// Until the answer arrives, the form is not sent again. If the answer is the same page, another
// button may now be under the pointer, so the page's buttons ignore the pointer for a moment.
// The forms inside an element with data-one-submit count as one.

const PAUSE_MILLISECONDS = 1000;
const RETRY_MILLISECONDS = 10000;
const CLICKED_ON = "deskhand-clicked-on";
const BUTTONS = "form[method=post] button:not(dialog *)";

export function pauseButtons(within) {
  for (const button of within.querySelectorAll(BUTTONS)) {
    button.ariaDisabled = "true";
    setTimeout(() => (button.ariaDisabled = null), PAUSE_MILLISECONDS);
  }
}

// A click that a key makes has a detail of 0.
let byPointer = false;
addEventListener(
  "click",
  (event) => {
    byPointer = event.detail > 0;
    if (byPointer && event.target.closest("button[aria-disabled]")) event.preventDefault();
  },
  { capture: true },
);

// The form may be sent again later, as the user may have stopped the page from loading.
const sending = new Set();
addEventListener("submit", (event) => {
  if (event.defaultPrevented || !event.target.matches("[method=post]")) return;
  const form = event.target.closest("[data-one-submit]") ?? event.target;
  if (sending.has(form)) return event.preventDefault();
  sending.add(form);
  setTimeout(() => sending.delete(form), RETRY_MILLISECONDS);
  if (byPointer) sessionStorage.setItem(CLICKED_ON, location.pathname);
});
addEventListener("pageshow", ({ persisted }) => persisted && sending.clear());

if (sessionStorage.getItem(CLICKED_ON) === location.pathname) pauseButtons(document);
sessionStorage.removeItem(CLICKED_ON);
