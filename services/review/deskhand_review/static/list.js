// J and K move through a list of tickets, as the arrow keys do once a row has the focus.

const STEPS = { j: 1, k: -1 };
const STEPS_WITHIN = { ArrowDown: 1, ArrowUp: -1 };

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input, select, dialog")) return;
  const rows = [...document.querySelectorAll(".list a")];
  const place = rows.indexOf(event.target);
  const step = STEPS[event.key] ?? (place >= 0 && STEPS_WITHIN[event.key]);
  if (!step) return;
  event.preventDefault();
  rows[Math.max(place + step, 0)]?.focus();
});
