// PSN against time for one requester. A steady climb is health; a step back is a retry, and a level stretch a stall.

// In the order of enum ibs_point_kind, which is also the order of drawing.
const POINT_KINDS = [
    {tone: "data", label: "Request", radius: 2},
    {tone: "response", label: "ACK or response", radius: 1.6, answers: true},
    {tone: "disorder", label: "After a gap, or out of order", radius: 3},
    {tone: "resent", label: "Retransmission", radius: 2.2},
    {tone: "rnr", label: "RNR NAK", radius: 3.5, answers: true},
    {tone: "nak", label: "NAK", radius: 3.5, answers: true},
];
const FIRST_TROUBLE_KIND = 2;
const PSN_RANGE = 2 ** 24;
const CLOSE_UP_POINTS = 40;

const psnText = (psn) => String((psn % PSN_RANGE + PSN_RANGE) % PSN_RANGE);

function paddedRange(values) {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const margin = Math.max((high - low) * 0.02, 1);
    return [low - margin, high + margin];
}

// Calls `zoom` with the times between which the pointer was dragged.
function enableBrush({root, x, bottom}, zoom) {
    const brush = svg("rect", {class: "brush", y: 0, height: bottom, width: 0});
    const position = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(root.getScreenCTM().inverse()).x;
    let anchor = null;
    const span = (event) => [anchor, position(event)].sort((a, b) => a - b);
    const cancel = () => {
        anchor = null;
        brush.setAttribute("width", 0);
    };
    fill(root, {
        class: "zoomable",
        pointerdown: (event) => {
            anchor = position(event);
            root.setPointerCapture(event.pointerId);
        },
        pointermove: (event) => {
            const [from, to] = span(event);
            if (anchor !== null) fill(brush, {x: from, width: to - from}, []);
        },
        pointerup: (event) => {
            const [from, to] = span(event);
            if (anchor !== null && to - from > 4) zoom(x.invert(from), x.invert(to));
            cancel();
        },
        pointercancel: cancel,
    }, [brush]);
}

function pointsPlot(points, zoom) {
    const [low, high] = paddedRange(points.map((point) => point.psn));
    const frame = plotFrame({width: 580, height: 260, name: "PSN against time"},
        timeAxis(...paddedRange(points.map((point) => point.time))), {low, high, label: psnText});
    const requests = points.filter(({kind}) => !POINT_KINDS[kind].answers);
    frame.root.append(svg("polyline",
        {class: "path", points: requests.map(({time, psn}) => `${frame.x(time)},${frame.y(psn)}`).join(" ")}));
    for (const {time, psn, kind, frameNumber} of [...points].sort((a, b) => a.kind - b.kind)) {
        const {tone, label, radius} = POINT_KINDS[kind];
        const r = points.length < 200 ? radius * 1.4 : radius;
        frame.root.append(svg("circle", {class: `mark tone-${tone}`, cx: frame.x(time), cy: frame.y(psn), r},
            tooltip(`${label}, PSN ${psnText(psn)}\nframe ${frameNumber}, at ${FORMATS.ns(time, 12)}`)));
    }
    enableBrush(frame, zoom);
    return frame.root;
}

function traceRemark(trace) {
    const sampled = trace.points.length < trace.packets;
    return remark([
        counted(trace.packets, "packet") + (sampled ? `, of which ${FORMATS.count(trace.points.length)} are drawn` : ""),
        trace.retransmitted_packets && `${FORMATS.count(trace.retransmitted_packets)} resent`,
        trace.wait_ns && `${FORMATS.ns(trace.wait_ns)} lost`,
    ].filter(Boolean).join("; "));
}

// The whole goes beside a close-up, at first of the first trouble, then of whatever is dragged over.
function tracePlot(trace) {
    const points = trace.points.map(([time, psn, kind, frameNumber]) => ({time, psn, kind, frameNumber}));
    const closeUp = html("div", {class: "close-up"});
    const show = (shown, caption) => shown.length && closeUp.replaceChildren(remark(caption), pointsPlot(shown, zoom));
    const zoom = (from, to) => show(points.filter(({time}) => time >= from && time <= to), "Close-up");
    const trouble = points.findIndex(({kind}) => kind >= FIRST_TROUBLE_KIND);
    const start = Math.max(trouble - CLOSE_UP_POINTS, 0);
    const end = (address, qpn) => `${address} QP ${qpn === null ? "?" : FORMATS.hex(qpn)}`;
    show(points.slice(start, start + 2 * CLOSE_UP_POINTS),
        trouble < 0 ? "Close-up of the start" : `Close-up of the first trouble, frame ${points[trouble].frameNumber}`);
    return html("div", {class: "trace"},
        html("h3", {}, `${end(trace.address, trace.qpn)} \u2192 ${end(trace.peer_address, trace.peer_qpn)}`),
        html("div", {class: "pair"}, html("div", {class: "whole"}, traceRemark(trace), pointsPlot(points, zoom)), closeUp));
}

function tracePlots(traces) {
    if (traces.length === 0) return null;
    const present = POINT_KINDS.filter((_, kind) => traces.some(({points}) => points.some((point) => point[2] === kind)));
    const which = traces[0].troubled ? "The QPs with the most trouble first, six at most" : "The busiest QPs; none had trouble";
    return [
        remark(`${which}. A step down is a retry, and a level stretch a stall. Drag across a plot to zoom.`),
        legend(present),
        traces.map(tracePlot),
    ];
}
