// What every plot shares: labelled axes, drawing at the real size, zoom, and a cursor for mouse, finger and keyboard.

const PLOT = {left: 78, right: 14, top: 26, foot: 40, lane: 18, leastDrag: 8};
const PLOT_HELP = "Point at a plot or tap it for figures, and drag across it to zoom. " +
    "With the keyboard: \u2190 and \u2192 step, + and \u2212 zoom, 0 resets.";

function linear(low, high, from, to) {
    const span = high - low || 1;
    const scale = (value) => from + (value - low) / span * (to - from);
    return Object.assign(scale, {low, high, invert: (position) => low + (position - from) / (to - from) * span});
}

// Round whole numbers from `low` to `high`, `most` of them at most.
function ticks(low, high, most) {
    const rough = Math.max((high - low) / most, 1);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = [1, 2, 5, 10].map((factor) => factor * power).find((candidate) => candidate >= rough);
    const first = Math.ceil(low / step);
    return Array.from({length: most + 1}, (_, index) => (first + index) * step).filter((value) => value <= high);
}

const timeText = (ns) => ns ? FORMATS.ns(ns, 12) : "0";
const timeAxis = (low, high) => ({low, high, title: "Time since the capture began", label: timeText, least: 1000});

function bar(tone, left, right, top, bottom) {
    const [x, width] = [Math.round(left), Math.round(right) - Math.round(left) - (right - left > 6 ? 1 : 0)];
    return svg("rect", {class: `mark tone-${tone}`, x, y: top, width: Math.max(width, 2), height: bottom - top});
}

// `items` are in order, each with `from` and `to` on the axis `across`, and perhaps a `level` on the other, or a `lane`.
// An axis is {low, high, title, label(value)}; `least` is the span of the closest zoom.
// `up(shown)` gives the upright axis, `draw(shown, frame)` the marks, and `describe(item)` the words under the plot.
// `lanes` label rows under the plot, and `start` is {view, cursor} where it does not open on the whole.
class Plot {
    constructor(options) {
        Object.assign(this, {lanes: [], laneHeight: PLOT.lane, left: PLOT.left, width: 0}, options);
        this.height += this.lanes.length * this.laneHeight;
        this.start ??= {view: [this.across.low, this.across.high], cursor: -1};
        this.readout = html("p", {class: "readout", "aria-live": "polite"});
        this.canvas = html("div", {
            class: "canvas", tabindex: 0, role: "application", "aria-label": `${this.name}. ${PLOT_HELP}`,
            style: `--height: ${this.height}px`, keydown: (event) => this.press(event), ...this.pointing(),
        });
        const button = (label, name, click) => html("button", {"aria-label": name, title: name, click}, label);
        this.resetButton = button("Reset", "Reset the zoom", () => this.reset());
        this.element = html("figure", {class: "plot"}, this.canvas, html("figcaption", {}, this.readout,
            html("div", {class: "controls"},
                button("\u2039", "Previous", () => this.step(-1)), button("\u203a", "Next", () => this.step(1)),
                button("+", "Zoom in", () => this.zoom(0.5)), button("\u2212", "Zoom out", () => this.zoom(2)),
                this.resetButton)));
        Object.assign(this, this.start);
        new ResizeObserver(([{contentRect: {width}}]) => {
            if (width === 0 || width === this.width) return;
            this.width = width;
            this.render();
        }).observe(this.canvas);
    }

    pointing() {
        let anchor = null;
        const place = (event) => {
            const box = this.canvas.getBoundingClientRect();
            return [event.clientX - box.left, event.clientY - box.top];
        };
        const span = (event) => [anchor, place(event)[0]].sort((a, b) => a - b);
        const release = () => {
            anchor = null;
            this.brush.setAttribute("width", 0);
        };
        return {
            pointerdown: (event) => {
                if (event.button !== 0) return;
                [anchor] = place(event);
                this.canvas.setPointerCapture(event.pointerId);
                this.point(...place(event));
            },
            pointermove: (event) => {
                const [from, to] = span(event);
                if (anchor === null) this.point(...place(event));
                else fill(this.brush, {x: from, width: to - from}, []);
            },
            pointerup: (event) => {
                const [from, to] = span(event);
                if (anchor !== null && to - from > PLOT.leastDrag) this.show(this.x.invert(from), this.x.invert(to));
                release();
            },
            pointercancel: release,
        };
    }

    press(event) {
        const action = {
            ArrowLeft: () => this.step(-1), ArrowRight: () => this.step(1),
            PageUp: () => this.step(-20), PageDown: () => this.step(20),
            Home: () => this.select(0), End: () => this.select(this.items.length - 1),
            "+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2), 0: () => this.reset(),
        }[event.key];
        if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        action();
    }

    isShown(item) {
        return item !== undefined && item.to >= this.view[0] && item.from <= this.view[1];
    }

    point(left, top) {
        const distance = (item) => Math.hypot(Math.max(this.x(item.from) - left, left - this.x(item.to), 0),
            "level" in item ? this.y(item.level) - top : "lane" in item ? this.laneTop(item.lane) - top : 0);
        const nearest = this.shown.reduce((best, item) => distance(item) < distance(best) ? item : best, this.shown[0]);
        if (nearest) this.select(this.items.indexOf(nearest));
    }

    step(by) {
        const inView = this.isShown(this.items[this.cursor]);
        this.select(inView ? this.cursor + by : this.items.findIndex(({to}) => to >= this.view[0]));
    }

    select(index) {
        this.cursor = Math.min(Math.max(index, 0), this.items.length - 1);
        const item = this.items[this.cursor];
        if (this.isShown(item)) this.markCursor();
        else this.centre((item.from + item.to) / 2, this.view[1] - this.view[0]);
    }

    zoom(factor) {
        const item = this.items[this.cursor];
        const [from, to] = this.isShown(item) ? [item.from, item.to] : this.view;
        this.centre((from + to) / 2, (this.view[1] - this.view[0]) * factor);
    }

    show(from, to) {
        this.centre((from + to) / 2, to - from);
    }

    centre(middle, wanted) {
        const {low, high, least} = this.across;
        const span = Math.min(Math.max(wanted, least), high - low);
        const from = Math.min(Math.max(middle - span / 2, low), high - span);
        this.view = [from, from + span];
        this.render();
    }

    reset() {
        Object.assign(this, this.start);
        this.render();
    }

    // Labels go only where they fit, so that none is clipped or overlaps.
    acrossAxis(floor) {
        const {x, across, width} = this;
        const room = Math.max(...ticks(x.low, x.high, 12).map((value) => across.label(value).length), 6) * 7.5 + 14;
        const marks = ticks(x.low, x.high, Math.max(Math.floor((width - this.left) / room), 2)).map((value) => [
            svg("line", {class: "grid", x1: x(value), x2: x(value), y1: PLOT.top, y2: floor}),
            svg("text", {class: "tick", x: x(value), y: floor + 16,
                "text-anchor": x(value) > width - room / 2 + 7 ? "end" : "middle"}, across.label(value))]);
        return [marks,
            svg("text", {class: "axis", x: (this.left + width) / 2, y: floor + 34, "text-anchor": "middle"}, across.title)];
    }

    uprightAxis({title, label}) {
        const {y, left} = this;
        return [svg("text", {class: "axis", x: 0, y: 12}, title), ticks(y.low, y.high, 6).map((value) => [
            svg("line", {class: "grid", x1: left, x2: this.width - PLOT.right, y1: y(value), y2: y(value)}),
            svg("text", {x: left - 8, y: y(value) + 4, "text-anchor": "end"}, label(value))])];
    }

    render() {
        const {width, height, left, lanes} = this;
        const floor = height - PLOT.foot;
        const bottom = floor - lanes.length * this.laneHeight;
        const laneTop = this.laneTop = (lane) => bottom + (lane + 1) * this.laneHeight - 11;
        this.shown = this.items.filter((item) => this.isShown(item));
        const up = this.up?.(this.shown.length ? this.shown : this.items);
        this.x = linear(...this.view, left, width - PLOT.right);
        this.y = up && linear(up.low, up.high, bottom, PLOT.top);
        this.brush = svg("rect", {class: "brush", y: PLOT.top, height: floor - PLOT.top, width: 0});
        this.highlight = svg("g", {class: "cursor"});
        const inner = {x: left, y: 0, width: width - PLOT.right - left, height: floor + 4};
        this.canvas.replaceChildren(svg("svg", {viewBox: `0 0 ${width} ${height}`, "aria-hidden": true},
            up && this.uprightAxis(up), this.acrossAxis(floor),
            lanes.map((label, lane) => svg("text", {class: "lane", x: left - 8, y: laneTop(lane) + 10, "text-anchor": "end"},
                shortened(label, Math.floor((left - 8) / 7)))),
            svg("svg", {...inner, viewBox: Object.values(inner).join(" ")},
                this.draw(this.shown, {x: this.x, y: this.y, bottom, laneTop}), this.highlight, this.brush)));
        this.resetButton.setAttribute("aria-disabled", String(this.view) === String(this.start.view));
        this.markCursor();
    }

    markCursor() {
        const item = this.items[this.cursor];
        this.readout.textContent = this.isShown(item) ? this.describe(item) : "";
        if (!this.isShown(item)) return;
        const [left, right] = [this.x(item.from), this.x(item.to)];
        const [y, height] = "lane" in item ? [this.laneTop(item.lane) - 3, 18] : [PLOT.top, this.height - PLOT.foot - PLOT.top + 2];
        this.highlight.replaceChildren("level" in item ? svg("circle", {cx: left, cy: this.y(item.level), r: 10})
            : svg("rect", {x: left - 2, width: right - left + 4, y, height}));
    }
}

const plot = (options) => new Plot(options).element;
