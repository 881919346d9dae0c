// The fabric by tiers: hosts at the bottom, and each switch as far above them as it is from the nearest.

const LINK_STATES = [
    {tone: "up", label: "Up"},
    {tone: "changed", label: "Changed during the capture"},
    {tone: "degraded", label: "Degraded"},
    {tone: "down", label: "Down"},
];
const MAP = {width: 1180, tierHeight: 130, margin: 24, labelRoom: 150, narrowest: 16, nodeHeight: 26, letter: 7,
    mostHosts: 64};

const shortened = (name, letters) => name.length > letters ? `${name.slice(0, letters - 1)}\u2026` : name;

// From the top down, each node goes under the mean of its neighbours above, which keeps most links from crossing.
function placeNodes(nodes, width) {
    const tiers = [...new Set(nodes.map((node) => node.tier))].sort((a, b) => b - a);
    tiers.forEach((tier, level) => {
        const row = nodes.filter((node) => node.tier === tier);
        for (const node of row) {
            const above = node.neighbours.filter((other) => other.tier > tier);
            node.pull = above.length ? Math.round(sum(above.map((other) => other.x)) / above.length) : width;
        }
        row.sort((a, b) => a.pull - b.pull || naturalOrder(a.name, b.name));
        const room = (width - 2 * MAP.margin) / row.length;
        row.forEach((node, index) =>
            Object.assign(node, {room, x: MAP.margin + (index + 0.5) * room, y: 50 + level * MAP.tierHeight}));
    });
    return 50 + (tiers.length - 1) * MAP.tierHeight + MAP.labelRoom;
}

function linkShape({a, b, aPort, bPort, rate, state, parallel}) {
    const [top, bottom] = a.y <= b.y ? [a, b] : [b, a];
    const bend = (parallel % 2 ? -1 : 1) * Math.ceil(parallel / 2) * 16;
    const angle = Math.atan2(bottom.y - top.y, bottom.x - top.x);
    const arch = a.y === b.y ? 70 : 0;
    const control = [(a.x + b.x) / 2 + bend * Math.sin(angle), (a.y + b.y) / 2 - bend * Math.cos(angle) - arch];
    return svg("path", {class: `link tone-${state}`, d: `M${top.x},${top.y} Q${control} ${bottom.x},${bottom.y}`},
        !b.members && tooltip(`${a.name} port ${aPort} to ${b.name} port ${bPort}\n${state === "down" ? "" : `${rate}, `}${state}`));
}

function nodeShape(node) {
    const letters = Math.floor((node.room - 20) / MAP.letter);
    const fits = letters >= Math.min(node.name.length, 14);
    const name = shortened(node.name, fits ? Math.min(letters, 40) : 20);
    const [width, height] = fits ? [name.length * MAP.letter + 14, MAP.nodeHeight] : [12, 12];
    const label = fits ? {y: 4, "text-anchor": "middle"} : {x: 12, y: 4, transform: "rotate(60)"};
    const light = (lit) => () => node.shapes.forEach((shape) => shape.classList.toggle("lit", lit));
    return svg("g", {class: `node ${node.type}`, transform: `translate(${node.x},${node.y})`,
        pointerenter: light(true), pointerleave: light(false)},
    tooltip(node.members?.join(", ") ??
        `${node.name}\n${node.type}, GUID ${node.guid}${node.lid ? `, LID ${node.lid}` : ""}`),
    svg("rect", {x: -width / 2, y: -height / 2, width, height, rx: 4}), svg("text", label, name));
}

function joinLinks(nodes, rows) {
    const seen = new Map();
    return rows.map(([from, aPort, to, bPort, rate, state]) => {
        const [a, b] = [nodes[from], nodes[to]];
        const parallel = seen.get(`${from} ${to}`) ?? 0;
        seen.set(`${from} ${to}`, parallel + 1);
        a.neighbours.push(b);
        b.neighbours.push(a);
        return {a, b, aPort, bPort, rate, state, parallel};
    });
}

// Where there are too many to draw in a row, the hosts that have one healthy link become one node under each switch.
function folded(nodes, links) {
    if (nodes.filter(({tier}) => tier === 0).length <= MAP.mostHosts) return [nodes, links];
    const groups = new Map();
    const gone = new Set();
    for (const link of links) {
        const [host, leaf] = link.a.tier === 0 ? [link.a, link.b] : [link.b, link.a];
        if (host.tier > 0 || leaf.tier === 0 || host.neighbours.length > 1 || link.state !== "up") continue;
        groups.set(leaf, [...groups.get(leaf) ?? [], host.name]);
        gone.add(host).add(link);
    }
    const stems = [...groups].map(([leaf, members]) => ({
        a: leaf, state: "up", parallel: 0,
        b: {name: counted(members.length, "host"), type: "ca", tier: 0, members, neighbours: [leaf], shapes: []},
    }));
    return [[...nodes.filter((node) => !gone.has(node)), ...stems.map(({b}) => b)],
        [...links.filter((link) => !gone.has(link)), ...stems]];
}

function fabricMap(nodes, links) {
    const perTier = new Map();
    for (const {tier} of nodes) perTier.set(tier, (perTier.get(tier) ?? 0) + 1);
    const width = Math.max(MAP.width, Math.max(...perTier.values()) * MAP.narrowest + 2 * MAP.margin);
    const height = placeNodes(nodes, width - 2 * MAP.margin);
    const root = svg("svg", {viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The fabric by tiers"});
    if (width > MAP.width) root.style.width = `${width}px`;
    for (const link of [...links].sort((a, b) => (a.state !== "up") - (b.state !== "up"))) {
        const shape = root.appendChild(linkShape(link));
        link.a.shapes.push(shape);
        link.b.shapes.push(shape);
    }
    return html("div", {class: "scroller"}, fill(root, {}, nodes.map(nodeShape)));
}

function simpleTable(key, title, columns, rows, total = rows.length) {
    return tableBlock(key, {title, total, rows, columns: columns.map(([heading, unit]) => ({heading, unit, rank: 0}))},
        {command: "fabric"});
}

function fabricBlocks(fabric) {
    if (fabric.node_count === 0) return null;
    const nodes = fabric.nodes.map((node) => ({...node, neighbours: [], shapes: []}));
    const links = joinLinks(nodes, fabric.links);
    const linkRow = ({a, aPort, b, bPort, rate, state}) => [a.name, aPort, b.name, bPort, state === "down" ? null : rate, state];
    return [
        remark(`${counted(fabric.node_count, "node")}, as last seen. Point at a node or a link for its details.`),
        fabric.managers.length > 0 && remark(`Subnet managers: ${fabric.managers.join("; ")}.`),
        fabric.gaps && html("p", {class: "caveat remark"}, `The capture shows only part of the fabric: ${fabric.gaps}.`),
        leftOut(nodes.length, fabric.node_count, "nodes, with their links", "fabric"),
        leftOut(links.length, fabric.link_count, "links", "fabric"),
        leftOut(fabric.managers.length, fabric.manager_count, "subnet managers", "fabric"),
        legend(LINK_STATES.filter(({tone}) => links.some(({state}) => state === tone))),
        fabricMap(...folded(nodes, links)),
        simpleTable("links", "Links to look at",
            [["NODE", "text"], ["PORT", "id"], ["PEER", "text"], ["PORT", "id"], ["RATE", "text"], ["STATE", "text"]],
            links.filter(({state}) => state !== "up").map(linkRow)),
        simpleTable("changes", "Changes during the capture", [["AT", "ns"], ["FRAME", "id"], ["CHANGE", "text"]],
            fabric.changes, fabric.change_count),
    ];
}
