// The ticket page. The form is never replaced or filled in behind the reviewer's back, and a
// change to the ticket must be acknowledged before a decision can be sent.

import { request } from "./load.js";
import { picker } from "./picker.js";

const SECOND_PRESS_MILLISECONDS = 1000;

const byId = (id) => document.getElementById(id);
const situation = () => byId("situation").dataset;
const seen = { ...situation() };
const hasChanged = () => seen.round !== situation().round || seen.stage !== situation().stage;
const form = byId("decision");

function label(id, text) {
  byId(id).hidden = !text;
  byId(id).lastElementChild.textContent = text;
}

/** Keeps the work in this tab's storage, through a reload or a new sign-in. */
function keepWork() {
  const fields = form.elements;
  const { memory, refused } = form.dataset;
  const untouched = {
    reply: fields.reply.dataset.draft, question: "", corrects: "", intent: "", article: "",
    minor: false, by_hand: false,
  };
  const names = Object.keys(untouched).filter((name) => fields[name]);
  const property = (name) => (fields[name].type === "checkbox" ? "checked" : "value");
  const changed = () => names.filter((name) => fields[name][property(name)] !== untouched[name]);

  function show() {
    const { reply, corrects, intent, article } = fields;
    byId("undo").hidden = !changed().length;
    if (byId("minor")) byId("minor").hidden = reply.value === untouched.reply || article.value;
    label("chosen-intent", corrects.value && (intent.value || byId("chosen-intent").dataset.none));
    label("chosen-article", article.value);
  }

  function set(values) {
    for (const name of names) if (name in values) fields[name][property(name)] = values[name];
    show();
    const work = Object.fromEntries(changed().map((name) => [name, fields[name][property(name)]]));
    work.proposed = fields.proposed.value;
    try {
      if (changed().length) sessionStorage.setItem(memory, JSON.stringify(work));
      else sessionStorage.removeItem(memory);
    } catch {
      sessionStorage.clear(); // it is full of the work on earlier tickets
    }
  }

  /** Text that was written for another action is shown, but is never one key from being sent. */
  function keptWork() {
    const work = JSON.parse(sessionStorage.getItem(memory) ?? "{}");
    if (work.proposed === fields.proposed.value) return work;
    if (work.reply) {
      byId("outdated").hidden = false;
      byId("outdated").querySelector("textarea").value = work.reply;
    }
    return {};
  }

  // After a refusal, the server has put the work back.
  set(refused ? {} : keptWork());
  document.addEventListener("input", () => set({}));
  byId("undo").addEventListener("click", () => set(untouched));
  return set;
}

function offerChoices(set) {
  picker(byId("intents"), async (intent) => set({ corrects: "true", intent }));
  picker(byId("articles"), async (article) => {
    const response = await request(`${location.pathname}/reply?${new URLSearchParams({ article })}`);
    set({ article, ...(await response.json()) });
  });
}

/** Renews the claim while the page is open, until the reviewer seems to have walked away. */
function holdClaim() {
  const { claim, renewSeconds, maxReviewSeconds } = form.dataset;
  let activeAt = Date.now();
  for (const sign of ["keydown", "pointermove"]) addEventListener(sign, () => (activeAt = Date.now()));
  setInterval(() => {
    if (Date.now() - activeAt > maxReviewSeconds * 1000) return;
    const body = new URLSearchParams({ form_token: form.elements.form_token.value });
    request(claim, { method: "POST", body }).catch(() => {}); // the live update reports an outage
  }, renewSeconds * 1000);
}

let justOpened = byId("verdicts")?.disabled;

function enableVerdicts() {
  byId("verdicts").disabled = Boolean(justOpened || hasChanged() || situation().claimedByOther);
}

/** A page that follows a decision takes none for a moment, unless the reviewer starts to edit. */
function ignoreSecondPress() {
  const accept = () => {
    justOpened = false;
    enableVerdicts();
  };
  setTimeout(accept, SECOND_PRESS_MILLISECONDS);
  document.addEventListener("input", accept, { once: true });
}

/** Money never moves on the key that sends an ordinary reply: its button only gets the focus. */
function sendWhileTyping(event) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.target.form !== form) return;
  event.preventDefault();
  const button = (event.target.closest("dialog") ?? form).querySelector(".primary");
  if (button?.value === "act") button.focus();
  else button?.click();
}

/** In a long conversation, begin at what is to be answered. */
function showLatest() {
  const latest = [...document.querySelectorAll(".message.customer")].at(-1);
  const isLow = latest.getBoundingClientRect().top > innerHeight * 0.6;
  if (isLow && !document.querySelector("main > [role=alert]")) latest.scrollIntoView();
}

if (form) {
  showLatest();
  offerChoices(keepWork());
  holdClaim();
  ignoreSecondPress();
  addEventListener("keydown", sendWhileTyping);
}

document.addEventListener("live", () => {
  if (form) {
    byId("changed").hidden = !hasChanged() || situation().stage !== "needs_human";
    byId("gone").hidden = !["completed", "waiting_customer"].includes(situation().stage);
    enableVerdicts();
  } else if (hasChanged() && (situation().stage === "needs_human" || !byId("unsent"))) {
    location.replace(location.href);
  }
});
