// The fabric's incidents as a timeline, with a lane for each, and as tables.

const INCIDENT_LANES = 24;
const INCIDENT_LANE_HEIGHT = 38;

const incidentTarget = ({number}) => `#incident=${number}`;
const momentText = (ns) => FORMATS.ns(ns, 6);

function incidentModel(incident, number, nodes) {
    const links = incident.links.map(([a, aPort, b, bPort]) => ({a: nodes[a], aPort, b: nodes[b], bPort}));
    return {...incident, number, links, from: incident.spans[0][0], to: incident.spans.at(-1)[1]};
}

const involves = ({links}, node, port) => links.some(({a, aPort, b, bPort}) =>
    (a === node && (!port || aPort === port)) || (b === node && (!port || bPort === port)));

// The worst come first, and those that have a lane are drawn in the order of time. The managers' changes share one.
function incidentPlot({duration_ns}, incidents, managerChanges = []) {
    const lanes = incidents.slice(0, INCIDENT_LANES).sort((a, b) => a.from - b.from).map((incident) => ({
        label: `${incident.title}${incident.times > 1 ? `, ${counted(incident.times, "time")}` : ""}: ${incident.place}`,
        tone: incident.severity === "warning" ? "degraded" : "down",
        spans: incident.spans.map(([from, to, frame]) => ({from, to: to ?? Math.max(duration_ns, from),
            words: `${incident.title}, ${incident.place}: from ${momentText(from)} (frame ${frame ?? "unknown"}) ` +
                `to ${to === null ? "the end" : momentText(to)}`})),
    }));
    if (managerChanges.length > 0) {
        lanes.push({label: "Subnet managers", tone: "changed", spans: managerChanges.map(({time: from, frame, words}) =>
            ({from, to: from, words: `At ${momentText(from)} (frame ${frame ?? "unknown"}): ${words}`}))});
    }
    const items = lanes.flatMap(({spans, tone}, lane) => spans.map((span) => ({...span, tone, lane}))).sort((a, b) => a.from - b.from);
    return items.length > 0 && [plot({
        name: "The fabric's incidents over time", height: PLOT.top + PLOT.foot, left: 8, items,
        lanes: lanes.map(() => ""), laneHeight: INCIDENT_LANE_HEIGHT,
        across: timeAxis(Math.min(items[0].from, 0), Math.max(duration_ns, ...items.map(({to}) => to), 1000) * 1.01),
        draw: (shown, {x, laneTop}) => [
            lanes.map(({label}, lane) => [bar("track", x(x.low), x(x.high), laneTop(lane), laneTop(lane) + 12),
                svg("text", {class: "incident", x: 10, y: laneTop(lane) - 5}, shortened(label, Math.floor(x(x.high) / 7)))]),
            shown.map(({from, to, tone, lane}) => bar(tone, x(from), Math.max(x(to), x(from) + 4), laneTop(lane), laneTop(lane) + 12)),
        ],
        describe: ({words}) => words,
    }), incidents.length > INCIDENT_LANES && remark(`The timeline has the worst ${INCIDENT_LANES}.`)];
}

const incidentTable = (incidents, total) => ownTable("Incidents",
    {INCIDENT: "text", WHERE: "text", TIMES: "count", FROM: "ns", UNTIL: "text", FRAME: "id"},
    incidents.map((one) => [one.title, one.place, one.times, one.from, one.to === null ? "the end" : FORMATS.ns(one.to),
        one.spans[0][2], incidentTarget(one)]), total);

const changeTable = (changes, total) => ownTable("Other changes", {AT: "ns", FRAME: "id", CHANGE: "text"},
    changes.map(({time, frame, words, node, port}) => [time, frame, words, node && nodeTarget(node, port)]), total);

function incidentPanel({fabric}, number) {
    const incident = fabric.incidents[Number(number)];
    if (!incident) return ["An incident", remark("This file does not hold it.")];
    return [`${incident.title}: ${incident.place}`, html("p", {class: "story"}, `${incident.story}.`),
        incidentPlot(fabric, [incident]),
        subTable(ownTable("When", {FROM: "ns", LASTED: "ns", FRAME: "id"},
            incident.spans.map(([from, to, frame]) => [from, to === null ? null : to - from, frame])), () => null),
        incident.spans.length < incident.times && remark(`The page holds ${incident.spans.length} of its ${incident.times} times.`),
        subTable(ownTable("Links", {FROM: "text", TO: "text"}, incident.links.filter(({a}) => a).map(({a, aPort, b, bPort}) =>
            [portText(a, aPort), b ? portText(b, bPort) : null, nodeTarget(a, aPort)])), ownTarget)];
}
