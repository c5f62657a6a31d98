// Every chart holds a titled rectangle over each value, which a browser shows slowly and only under a mouse.
// This shows it at once, and for touch and the arrow keys too.
const tip = Object.assign(document.createElement("div"), { id: "tip", hidden: true });
tip.setAttribute("role", "status");
document.querySelector("main").append(tip);
let currentSpot = null;

function showTip(spot) {
  currentSpot?.classList.remove("current");
  currentSpot = spot;
  tip.hidden = !spot;
  if (!spot) return;
  // The title moves aside, or the browser would show its own tip as well.
  spot.dataset.tip ??= spot.textContent;
  spot.replaceChildren();
  spot.classList.add("current");
  tip.textContent = spot.dataset.tip.replaceAll("; ", "\n");
  const box = spot.getBoundingClientRect();
  const fitsRight = box.right + tip.offsetWidth + 16 < document.documentElement.clientWidth;
  tip.style.left = `${scrollX + Math.max(4, fitsRight ? box.right + 8 : box.left - tip.offsetWidth - 8)}px`;
  tip.style.top = `${scrollY + box.top}px`;
}

const spotsOf = (target) => (target.matches?.(".chart") ? [...target.querySelectorAll(".tips rect")] : []);

document.addEventListener("pointerover", ({ target }) => showTip(target.closest(".tips rect")));
document.addEventListener("focusout", () => showTip(null));
document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".chart:focus-visible")) showTip(spotsOf(target).at(-1));
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") showTip(null);
  const spots = spotsOf(event.target);
  const at = spots.includes(currentSpot) ? spots.indexOf(currentSpot) : spots.length;
  const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: spots.length }[event.key];
  if (next === undefined || !spots.length) return;
  event.preventDefault();
  showTip(spots[Math.max(0, Math.min(next, spots.length - 1))]);
});
