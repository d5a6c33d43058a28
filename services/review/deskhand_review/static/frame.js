// What every page can ask for in its markup:
//
//   data-key="a"        that key clicks the element, or focuses it if it is a field
//   data-opens="ID"     a click opens that dialog
//   data-confirm="..."  a form or its button asks this before it is sent
//   data-submits        a field sends its form when it changes
//   data-selects        a field's text is selected when it gets the focus
//   data-live           an element with an id is kept up to date; "live" is then fired on document

import { load } from "./load.js";
import { pauseButtons } from "./double_submit.js";

const LIVE_MILLISECONDS = 3000;
const YEAR_SECONDS = 365 * 86400;
const TYPED_IN = "textarea, select, input:not([type=checkbox], [type=radio])";

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") {
    document.querySelector(".menu")?.removeAttribute("open");
    return event.target.blur();
  }
  // A field in a dialog that has just closed keeps the focus until the next frame.
  if (event.target.matches(TYPED_IN) && !event.target.closest("dialog")) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  // A key that is held down must not decide on one ticket after another.
  if (!target || event.repeat) return;
  event.preventDefault();
  if (target.matches(TYPED_IN)) target.focus();
  else target.click();
});

document.addEventListener("click", ({ target }) => {
  if (!target.closest(".menu")) document.querySelector(".menu")?.removeAttribute("open");
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  const choice = target.closest("[data-prefer]");
  if (choice) {
    const cookie = `deskhand_${choice.dataset.prefer}=${choice.value}`;
    document.cookie = `${cookie}; path=/console; max-age=${YEAR_SECONDS}; samesite=lax`;
    location.replace(location.pathname + location.search);
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits]")) target.form.requestSubmit();
});

for (const field of document.querySelectorAll("[data-selects]")) {
  field.addEventListener("focus", () => field.select());
  if (field.autofocus) field.select();
}

// On a narrow screen the navigation scrolls sideways.
const current = document.querySelector(".side [aria-current]");
if (current) current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 2;

// Compared with what the server last sent, so that a region the reader has touched stays as it is.
const regions = () => [...document.querySelectorAll("[data-live]")];
const served = new Map(regions().map((region) => [region.id, region.outerHTML]));

const buttonsOf = (region) =>
  [...region.querySelectorAll("button")].map(({ id, value }) => `${id}=${value}`).join();

function update(fresh) {
  const focused = document.activeElement.id;
  const token = fresh.querySelector("[name=form_token]").value;
  for (const region of regions()) {
    const replacement = fresh.getElementById(region.id);
    if (!replacement || replacement.outerHTML === served.get(region.id)) continue;
    if (region.querySelector(`:is(${TYPED_IN}):focus, dialog[open]`)) continue;
    served.set(region.id, replacement.outerHTML);
    const opened = [...region.querySelectorAll("details[id][open]")];
    // A click that was meant for a button must not land on the one that takes its place.
    if (buttonsOf(region) !== buttonsOf(replacement)) pauseButtons(replacement);
    region.replaceWith(replacement);
    for (const { id } of opened) document.getElementById(id)?.setAttribute("open", "");
  }
  // The reader may have signed in again in another tab.
  for (const field of document.getElementsByName("form_token")) field.value = token;
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("live"));
}

async function refresh() {
  let status = 200;
  const fresh = await load(location.href).catch((error) => void (status = error.status ?? 503));
  document.getElementById("offline").hidden = status < 500;
  document.getElementById("signed-out").hidden = status !== 401;
  if (fresh) update(fresh);
}

// One refresh at a time, so that a slow answer never overwrites a newer one.
let refreshing = null;
function refreshIfSeen() {
  if (!document.hidden) refreshing ??= refresh().finally(() => (refreshing = null));
}

if (served.size) {
  setInterval(refreshIfSeen, LIVE_MILLISECONDS);
  document.addEventListener("visibilitychange", refreshIfSeen);
}
