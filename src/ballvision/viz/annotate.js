// The page of the labelling widget. Names reach it only through textContent, so they stay text.

const SVG = "http://www.w3.org/2000/svg";
const GRIP = 7; // screen pixels around a rim that resize it
const SLIP = 4; // screen pixels that a click may travel before it is a drag
const MOST_ZOOM = 32;

const LAYOUT = `
  <div class="bv-row">
    <button data-key="arrowleft" title="Left arrow">Back</button>
    <input class="bv-position" type="number" min="1" aria-label="Photo number">
    <span class="bv-total"></span>
    <button data-key="arrowright" title="Right arrow. Does not finish this photo">Next</button>
    <span class="bv-photo"></span>
    <button data-key="z" title="Z">Undo</button>
    <button data-key="delete" title="Delete">Delete</button>
    <button data-key="n" title="N">No ball</button>
    <button data-key="enter" class="bv-main" title="Enter">Accept</button>
  </div>
  <div class="bv-row">
    <span class="bv-classes"></span>
    <input class="bv-new" placeholder="New class" aria-label="New class">
  </div>
  <svg class="bv-stage"><image preserveAspectRatio="none"/><g class="bv-shapes"/><g class="bv-sketch"/></svg>
  <div class="bv-row"><span class="bv-status" role="status"></span><span class="bv-left"></span></div>
  <div class="bv-error" role="alert"></div>
  <div class="bv-help">Click a ball to add it, or drag from its middle to its rim. Drag an outline
    to move it, or its rim to resize it. Right-click deletes. Ctrl and the wheel zoom.
    Dashed outlines are the model's.</div>
  <details class="bv-problems" open><summary></summary><ul></ul></details>`;

function html(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function svg(tag, attributes) {
  const node = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

const middle = ({ box }) => [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
const radii = ({ box }) => [(box[2] - box[0]) / 2, (box[3] - box[1]) / 2];
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function status(view) {
  const balls = `${view.shapes.length} ball${view.shapes.length === 1 ? "" : "s"}`;
  if (view.locked_by) return `Labelled in ${view.locked_by}, which is only read`;
  if (view.finished) return `Finished: ${view.shapes.length ? balls : "no ball"}`;
  return view.begun ? `Not finished: ${balls} saved as a draft` : `Not finished: ${balls} proposed`;
}

function render({ model, el }) {
  const root = Object.assign(html("div", ""), { className: "bv-annotate", tabIndex: 0 });
  root.innerHTML = LAYOUT;
  root.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take the keys for its cells
  el.append(root);
  const part = (name) => root.querySelector(`.bv-${name}`);
  const button = (key) => root.querySelector(`[data-key=${key}]`);
  const [stage, image] = [part("stage"), root.querySelector("image")];

  let view, frame, drag, url;
  let selected = null;
  let chosen = model.get("view").classes[0];

  function send(action) {
    root.dataset.busy = "true";
    part("status").textContent = "Waiting for the kernel…";
    model.send({ ...action, turn: view.turn });
  }

  // The photo's pixels in one of the screen's.
  const pixel = () => 1 / (stage.getScreenCTM()?.a || 1);

  function pointOf(event) {
    const point = new DOMPoint(event.clientX, event.clientY);
    const { x, y } = point.matrixTransform(stage.getScreenCTM().inverse());
    return [x, y];
  }

  // The smallest shape under a point, and whether the point is on its rim.
  function hit(point) {
    const grip = GRIP * pixel();
    const near = view.shapes.map((shape, row) => {
      const [[x, y], [across, down]] = [middle(shape), radii(shape).map((r) => Math.max(r, 0.5))];
      const reach = Math.hypot((point[0] - x) / across, (point[1] - y) / down);
      const beyond = (reach - 1) * Math.min(across, down);
      const onRim = reach > 0.6 && beyond > -grip && across > 0.5;
      return { row, beyond, onRim, size: across * down };
    });
    return near.filter((each) => each.beyond < grip).sort((a, b) => a.size - b.size)[0];
  }

  function drawShapes() {
    const unit = pixel();
    const groups = view.shapes.map((shape, row) => {
      const [x, y] = middle(shape);
      const group = svg("g", { class: `bv-shape bv-${shape.maker}` });
      group.classList.toggle("bv-selected", row === selected);
      for (const layer of ["bv-halo", "bv-line"]) {
        const circle = { class: layer, cx: x, cy: y, r: radii(shape)[0] || 4 * unit };
        const polygon = { class: layer, points: shape.points.join(" ") };
        group.append(shape.circle ? svg("circle", circle) : svg("polygon", polygon));
      }
      const above = shape.box[1] - 6 * unit;
      const level = above - 12 * unit > frame.y ? above : shape.box[3] + 16 * unit;
      const name = svg("text", { x, y: level, "font-size": 13 * unit, "stroke-width": 3 * unit });
      name.textContent = shape.name;
      group.append(name);
      return group;
    });
    part("shapes").replaceChildren(...groups);
    part("sketch").replaceChildren();
  }

  function drawClasses() {
    const current = view.shapes[selected]?.name ?? chosen;
    const buttons = view.classes.map((name, index) => {
      const each = html("button", name);
      each.title = index < 9 ? `Key ${index + 1}` : "";
      each.setAttribute("aria-pressed", name === current);
      each.onclick = () => choose(name);
      return each;
    });
    if (part("classes").contains(document.activeElement)) root.focus({ preventScroll: true });
    part("classes").replaceChildren(...buttons);
    button("delete").disabled = selected === null || Boolean(view.locked_by);
  }

  function select(row) {
    selected = row;
    drawShapes();
    drawClasses();
  }

  function look(x, y, zoom) {
    const [width, height] = view.size.map((side) => side / zoom);
    const within = (value, most) => Math.min(Math.max(value, 0), most);
    frame = { x: within(x, view.size[0] - width), y: within(y, view.size[1] - height), zoom };
    stage.setAttribute("viewBox", [frame.x, frame.y, width, height].join(" "));
    drawShapes();
  }

  function update() {
    const last = view;
    view = model.get("view");
    if (view.photo !== last?.photo) look(0, 0, 1);
    if (view.turn !== last?.turn) [selected, drag] = [null, null];
    image.setAttribute("width", view.size[0]);
    image.setAttribute("height", view.size[1]);
    Object.assign(part("position"), { value: view.position + 1, max: view.total });
    part("total").textContent = `of ${view.total}`;
    part("photo").textContent = part("photo").title = view.photo;
    part("status").textContent = status(view);
    part("left").textContent = view.remaining ? `${view.remaining} to do` : "All photos are finished";
    part("error").textContent = view.error;
    part("problems").hidden = !view.problem_count;
    root.querySelector("summary").textContent = `Problems, left as they are: ${view.problem_count}`;
    root.querySelector("ul").replaceChildren(...view.problems.map((each) => html("li", each)));
    button("arrowleft").disabled = view.position === 0;
    button("arrowright").disabled = view.position === view.total - 1;
    button("z").disabled = !view.can_undo;
    button("n").disabled = Boolean(view.locked_by);
    select(selected);
    Object.assign(root.dataset, { busy: "false", answer: view.answer });
  }

  function showPhoto() {
    URL.revokeObjectURL(url);
    url = URL.createObjectURL(new Blob([model.get("jpeg")], { type: "image/jpeg" }));
    image.setAttribute("href", url);
  }

  function choose(name) {
    chosen = name;
    if (selected === null) drawClasses();
    else send({ do: "rename", row: selected, name });
  }

  // What a drag would do if it ended at this point.
  function outcome(point) {
    const { start, target } = drag;
    if (target) {
      const center = middle(view.shapes[target.row]);
      const move = { do: "move", row: target.row, shift: [0, 0], scale: 1 };
      if (target.onRim) return { ...move, scale: distance(point, center) / distance(start, center) };
      return { ...move, shift: [point[0] - start[0], point[1] - start[1]] };
    }
    const radius = distance(point, start);
    const [across, down] = drag.oval ? point.map((v, i) => Math.abs(v - start[i])) : [radius, radius];
    const box = [start[0] - across, start[1] - down, start[0] + across, start[1] + down];
    return { do: "add", box, name: chosen };
  }

  function preview(action) {
    const shape = action.box ? action : view.shapes[action.row];
    const [[x, y], [rx, ry]] = [middle(shape), radii(shape)];
    if (action.box) {
      part("sketch").replaceChildren(svg("ellipse", { class: "bv-line", cx: x, cy: y, rx, ry }));
    } else {
      const place = `translate(${x + action.shift[0]} ${y + action.shift[1]})`;
      const transform = `${place} scale(${action.scale}) translate(${-x} ${-y})`;
      part("shapes").children[action.row].setAttribute("transform", transform);
    }
  }

  stage.onpointerdown = (event) => {
    root.focus({ preventScroll: true });
    const start = pointOf(event);
    const target = event.shiftKey ? undefined : hit(start);
    if (event.button === 2 && target) send({ do: "delete", row: target.row });
    if (event.button !== 0 || start.some((value, i) => value < 0 || value > view.size[i])) return;
    drag = { start, target, oval: event.shiftKey, moved: false };
    stage.setPointerCapture(event.pointerId);
    select(target?.row ?? null);
  };
  stage.onpointermove = (event) => {
    const point = pointOf(event);
    if (drag) {
      drag.moved ||= distance(point, drag.start) > SLIP * pixel();
      if (drag.moved) preview(outcome(point));
    } else {
      const target = hit(point);
      stage.style.cursor = target ? (target.onRim ? "nwse-resize" : "move") : "crosshair";
    }
  };
  stage.onpointerup = (event) => {
    if (drag?.moved) send(outcome(pointOf(event)));
    // The second half of a double click would add the ball twice.
    else if (drag && !drag.target && root.dataset.busy !== "true") {
      send({ do: "add", at: drag.start, name: chosen });
    }
    drag = null;
  };
  stage.onpointercancel = () => {
    drag = null;
    drawShapes();
  };
  stage.oncontextmenu = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  stage.onmousedown = (event) => event.stopPropagation(); // Shift would select notebook cells
  stage.onwheel = (event) => {
    const zooms = event.ctrlKey || event.metaKey;
    if (!zooms && frame.zoom === 1) return; // the notebook scrolls
    event.preventDefault();
    if (!zooms) {
      look(frame.x + event.deltaX * pixel(), frame.y + event.deltaY * pixel(), frame.zoom);
      return;
    }
    const [x, y] = pointOf(event);
    const zoom = Math.min(Math.max(frame.zoom * Math.exp(-event.deltaY / 300), 1), MOST_ZOOM);
    const kept = frame.zoom / zoom;
    look(x - (x - frame.x) * kept, y - (y - frame.y) * kept, zoom);
  };

  const remove = () => selected !== null && send({ do: "delete", row: selected });
  const keys = {
    enter: () => send({ do: "accept" }),
    n: () => send({ do: "no_ball" }),
    z: () => send({ do: "undo" }),
    arrowleft: () => send({ do: "step", by: -1 }),
    arrowright: () => send({ do: "step", by: 1 }),
    delete: remove,
    backspace: remove,
    escape: () => select(null),
  };
  for (const each of root.querySelectorAll("[data-key]")) {
    each.onclick = (event) => {
      root.focus({ preventScroll: true });
      // A double click must not finish a second photo, unseen.
      if (event.detail < 2 || !["enter", "n"].includes(each.dataset.key)) keys[each.dataset.key]();
    };
  }
  root.onkeydown = (event) => {
    const key = event.key.toLowerCase();
    const isBrowsers = (event.ctrlKey || event.metaKey || event.altKey) && key !== "z";
    const isControls = event.target.matches("input") || (event.target !== root && key === "enter");
    const name = view.classes[Number(key) - 1];
    if (isBrowsers || isControls || !(keys[key] || name)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return; // nor must a key that is held down
    if (name) choose(name);
    else keys[key]();
  };
  part("position").onchange = ({ target }) => {
    send({ do: "go", position: Math.round(target.valueAsNumber || 1) - 1 });
  };
  part("new").onkeydown = (event) => {
    const typed = event.target.value.trim().replace(/\s+/g, " ");
    if (event.key !== "Enter" || event.isComposing || !typed) return;
    event.target.value = "";
    root.focus({ preventScroll: true });
    const name = view.classes.find((each) => each.toLowerCase() === typed.toLowerCase()) ?? typed;
    send({ do: "add_class", name });
    choose(name);
  };

  const resizes = new ResizeObserver(() => drawShapes());
  model.on("change:view", update);
  model.on("change:jpeg", showPhoto);
  showPhoto();
  update();
  resizes.observe(stage);
  return () => {
    model.off("change:view", update);
    model.off("change:jpeg", showPhoto);
    resizes.disconnect();
    URL.revokeObjectURL(url);
  };
}

export default { render };
