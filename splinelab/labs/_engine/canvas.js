// The browser's part of a lab. It shows the frames that Python draws, and reports where the pointer is.
// Places are fractions of the picture, from its lower left corner.

const REST = 70; // milliseconds without a move or a frame, after which the sharp frame is asked for
const HELD_REST = 140; // the same in mid-drag, where it would more likely hold up the next move
const RESIZED = 100; // milliseconds for which a new width must last
const BUSY = 300; // milliseconds for which a cell must run before the lab says that it waits
const SLIP = 4; // pixels that a click may move without becoming a drag
const KEY_STEP = 8; // pixels, less than the pointer's reach, so that the keyboard can get at everything
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEYS = "Arrow keys move the pointer, Shift with an arrow drags, and Enter clicks.";

function add(parent, tag, name) {
  const child = parent.appendChild(document.createElement(tag));
  child.className = `splinelab-${name}`;
  return child;
}

function watch(model, trait, show) {
  model.on(`change:${trait}`, show);
  show();
}

function delayed(milliseconds, action) {
  let timer;
  return (wait = milliseconds) => {
    clearTimeout(timer);
    timer = setTimeout(action, wait);
  };
}

const percent = (fraction) => `${100 * fraction}%`;

// One message is in flight at a time. The rest wait, and merge, so that a slow kernel builds no backlog.
function outbox(model) {
  const waiting = [];
  let inFlight = null;
  const flush = () => {
    if (inFlight || !waiting.length) return;
    inFlight = Math.random().toString();
    model.send({ ...waiting.shift(), serial: inFlight });
  };
  model.on("change:answered", () => {
    if (model.get("answered") === inFlight) inFlight = null;
    flush();
  });
  return (message) => {
    if (waiting.at(-1)?.kind === "rest") waiting.pop();
    const before = waiting.at(-1);
    if (before?.kind !== message.kind || message.kind === "click" || message.first) waiting.push(message);
    else if (message.kind !== "drag") Object.assign(before, message);
    else Object.assign(before, { places: [...before.places, ...message.places], last: message.last });
    flush();
  };
}

// A press, some moves and a release, as a drag or a click. Mouse, finger and keyboard all go through here.
function gestures(frame, send) {
  let press = null;
  const drag = (place, last) => {
    const first = !press.dragged;
    press.dragged = true;
    send({ kind: "drag", places: first ? [press.place, place] : [place], first, last, finger: press.finger });
  };
  return {
    isHeld: () => press !== null,
    press(place, finger = false) {
      press = { place, latest: place, finger, dragged: false };
    },
    move(place) {
      if (place.every((fraction, axis) => fraction === press.latest[axis])) return;
      press.latest = place;
      const across = (place[0] - press.place[0]) * frame.clientWidth;
      const up = (place[1] - press.place[1]) * frame.clientHeight;
      if (press.dragged || Math.hypot(across, up) > SLIP) drag(place, false);
    },
    release(mayClick = true) {
      if (press?.dragged) drag(press.latest, true);
      else if (press && mayClick) send({ kind: "click", places: [press.place], finger: press.finger });
      press = null;
    },
  };
}

function followPointer(frame, hand, hover) {
  const place = (event) => {
    const box = frame.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
  };
  frame.onpointerdown = (event) => {
    if (event.button || !event.isPrimary || !event.target.matches(".splinelab-zone")) return;
    event.target.parentNode.setPointerCapture(event.pointerId);
    hand.press(place(event), event.pointerType === "touch");
  };
  frame.onpointermove = (event) => {
    if (!event.isPrimary) return;
    if (hand.isHeld()) hand.move(place(event));
    else hover([place(event)]);
  };
  // Where browsers have this event, it comes at once, and pointermove only with the screen's next refresh.
  frame.addEventListener("pointerrawupdate", (event) => event.isPrimary && hand.isHeld() && hand.move(place(event)));
  frame.onpointerup = (event) => event.isPrimary && hand.release();
  frame.onpointercancel = () => hand.release(false);
  frame.onpointerleave = () => hover([]);
}

function followKeys(model, frame, hand, hover) {
  const cross = add(frame, "div", "cross");
  let place = null;
  const moveTo = (target) => {
    place = target.map((fraction) => Math.min(Math.max(fraction, 0), 1));
    Object.assign(cross.style, { left: percent(place[0]), bottom: percent(place[1]) });
  };
  frame.onfocus = () => {
    const [left, bottom, width, height] = model.get("zones")[0];
    moveTo(place ?? [left + width / 2, bottom + height / 2]);
  };
  frame.onkeydown = (event) => {
    if (event.key in ARROWS) {
      if (event.shiftKey && !hand.isHeld()) hand.press(place);
      const [across, up] = ARROWS[event.key];
      moveTo([place[0] + (KEY_STEP * across) / frame.clientWidth, place[1] + (KEY_STEP * up) / frame.clientHeight]);
      if (hand.isHeld()) hand.move(place);
      else hover([place]);
    } else if (event.key === "Enter" && !event.shiftKey && !event.ctrlKey && !event.metaKey) {
      hand.press(place);
      hand.release();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  };
  frame.onkeyup = (event) => event.key === "Shift" && hand.release(false);
  frame.onblur = () => hand.release(false);
  // JupyterLab would take these keys to move between cells. It keeps its other shortcuts.
  const claim = (event) => {
    const ours = event.key in ARROWS || (event.key === "Enter" && !event.shiftKey && !event.ctrlKey);
    if (event.target === frame) frame.toggleAttribute("data-lm-suppress-shortcuts", ours);
  };
  return claim;
}

function showFrames(model, frame) {
  const picture = add(frame, "img", "picture");
  const shade = add(frame, "div", "shade");
  const zones = add(frame, "div", "zones");
  picture.draggable = false;
  watch(model, "frame", () => {
    // A blob's address would cost a round trip to the browser's main process.
    const { buffer, byteOffset, byteLength } = model.get("frame");
    const characters = Array.from(new Uint8Array(buffer, byteOffset, byteLength), (byte) => String.fromCharCode(byte));
    picture.src = `data:image/png;base64,${btoa(characters.join(""))}`; // browsers know a JPEG when they see one
  });
  watch(model, "alt", () => (picture.alt = model.get("alt")));
  watch(model, "aspect", () => (frame.style.aspectRatio = model.get("aspect")));
  watch(model, "zones", () => {
    while (zones.children.length < model.get("zones").length) add(zones, "div", "zone");
    model.get("zones").forEach((box, index) => {
      const [left, bottom, width, height] = box.map(percent);
      Object.assign(zones.children[index].style, { left, bottom, width, height });
    });
  });
  watch(model, "photos", () => {
    const outline = ([x, y, w, h]) => [[x, y], [x + w, y], [x + w, y + h], [x, y + h], [x, y], [0, 0]];
    const corners = [[0, 0, 1, 1], ...model.get("photos")].flatMap(outline);
    shade.style.clipPath = `polygon(evenodd, ${corners.map(([x, y]) => `${percent(x)} ${percent(1 - y)}`)})`;
  });
}

function showWords(model, el) {
  const status = add(el, "div", "status");
  const tip = add(el, "div", "tip");
  let waits = false;
  const showStatus = () => {
    status.textContent = (waits ? "waiting for the running cell" : model.get("state")) + model.get("details");
    el.classList.toggle("splinelab-waiting", waits);
  };
  const showWaiting = () => {
    waits = model.get("waiting");
    showStatus();
  };
  const later = delayed(BUSY, showWaiting);
  watch(model, "waiting", () => (model.get("waiting") ? later() : showWaiting()));
  watch(model, "state", showStatus);
  watch(model, "details", showStatus);
  tip.role = "status";
  watch(model, "tip", () => (tip.textContent = model.get("tip")));
  add(el, "div", "keys").textContent = KEYS;
}

// A slider's handle knows only the number of its notch, which is no use to a screen reader.
function nameSliders(model, lab) {
  lab.querySelectorAll(".splinelab-slider").forEach((slider, index) => {
    const [name, value] = model.get("readings")[index];
    const handle = slider.querySelector("[role=slider]");
    const box = slider.querySelector("input");
    if (!handle || !box) return;
    if (handle.ariaValueText !== value) handle.ariaValueText = value;
    handle.ariaLabel = name;
    box.ariaLabel = `${name}, exact value`;
  });
}

function render({ model, el }) {
  const ended = new AbortController();
  const everywhere = { capture: true, signal: ended.signal };
  const send = outbox(model);
  const frame = add(el, "div", "frame");
  showFrames(model, frame);
  el.classList.add("splinelab-canvas");
  showWords(model, el);

  const hand = gestures(frame, send);
  const hover = (places) => model.get("hovers") && send({ kind: "hover", places });
  if (model.get("zones").length) {
    Object.assign(frame, { tabIndex: 0, role: "application", ariaLabel: `${model.get("tip")} ${KEYS}` });
    followPointer(frame, hand, hover);
    window.addEventListener("keydown", followKeys(model, frame, hand, hover), everywhere);
  }

  // Only the browser can tell a pause in a drag from a slow link.
  const lab = () => el.closest(".splinelab-live") ?? el;
  let held = false;
  const isHeld = () => held || hand.isHeld();
  const askForRest = delayed(REST, () => send({ kind: "rest", held: isHeld() }));
  const rest = () => askForRest(isHeld() ? HELD_REST : REST);
  const stirred = (event) => {
    if (!held && !lab().contains(event.target)) return;
    const was = held;
    held = event.type === "pointerdown" || (held && event.buttons > 0);
    if (was || held || event.type === "keyup") rest();
  };
  for (const type of ["pointerdown", "pointermove", "pointerup", "keyup"]) {
    window.addEventListener(type, stirred, everywhere);
  }
  model.on("change:frames", rest);

  const name = () => nameSliders(model, lab());
  const renamed = new MutationObserver(name);
  model.on("change:readings", name);
  const report = delayed(RESIZED, () => {
    if (!frame.clientWidth) return;
    send({ kind: "size", width: frame.clientWidth, density: devicePixelRatio });
    renamed.observe(lab(), { subtree: true, attributeFilter: ["aria-valuetext"] });
    name();
  });
  const resized = new ResizeObserver(() => report());
  resized.observe(frame);

  return () => {
    ended.abort();
    renamed.disconnect();
    resized.disconnect();
  };
}

export default { render };
