// The fabric by tiers: hosts at the bottom, and each switch as far above them as it is from the nearest.

const LINK_STATES = [
    {tone: "up", label: "Up"},
    {tone: "changed", label: "Changed during the capture"},
    {tone: "degraded", label: "Degraded"},
    {tone: "down", label: "Down"},
];
const MAP = {width: 1180, tierHeight: 130, margin: 24, labelRoom: 150, narrowest: 16, nodeHeight: 26, letter: 7,
    mostHosts: 64, mostNodes: 1000, mostLinks: 4000};

// From the top down, each node goes under the mean of its neighbours above, which keeps most links from crossing.
function placeNodes(nodes, width) {
    const tiers = [...new Set(nodes.map((node) => node.tier))].sort((a, b) => b - a);
    tiers.forEach((tier, level) => {
        const row = nodes.filter((node) => node.tier === tier);
        for (const node of row) {
            const above = node.neighbours.filter((other) => other.tier > tier && other.x);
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
    return svg("path", {class: `link tone-${state}`, d: `M${top.x},${top.y} Q${control} ${bottom.x},${bottom.y}`,
        click: () => location.assign(nodeTarget(a, aPort))},
        !b.members && tooltip(`${a.name} port ${aPort} to ${b.name} port ${bPort}\n${state === "down" ? "" : `${rate}, `}${state}`));
}

function nodeShape(node) {
    const letters = Math.floor((node.room - 20) / MAP.letter);
    const fits = letters >= Math.min(node.name.length, 14);
    const name = shortened(node.name, fits ? Math.min(letters, 40) : 20);
    const [width, height] = fits ? [name.length * MAP.letter + 14, MAP.nodeHeight] : [12, 12];
    const label = fits ? {y: 4, "text-anchor": "middle"} : {x: 12, y: 4, transform: "rotate(60)"};
    const light = (lit) => () => node.shapes.forEach((shape) => shape.classList.toggle("lit", lit));
    return svg("a", {href: nodeTarget(node.members ? node.neighbours[0] : node), class: `node ${node.type}`,
        transform: `translate(${node.x},${node.y})`, tabindex: node.type === "switch" ? 0 : -1,
        pointerenter: light(true), pointerleave: light(false), focus: light(true), blur: light(false)},
    tooltip(node.members?.join(", ") ??
        `${node.name}\n${node.type}, GUID ${node.guid}${node.lid ? `, LID ${node.lid}` : ""}`),
    svg("rect", {x: -width / 2, y: -height / 2, width, height, rx: 4}), svg("text", label, name));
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

// The first links are drawn on top.
function mapDrawing(nodes, links) {
    const perTier = new Map();
    for (const {tier} of nodes) perTier.set(tier, (perTier.get(tier) ?? 0) + 1);
    const width = Math.max(MAP.width, Math.max(...perTier.values()) * MAP.narrowest + 2 * MAP.margin);
    const height = placeNodes(nodes, width - 2 * MAP.margin);
    const root = svg("svg", {viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "The fabric by tiers",
        style: `--width: ${width}px`});
    for (const link of [...links].reverse()) {
        const shape = root.appendChild(linkShape(link));
        link.a.shapes.push(shape);
        link.b.shapes.push(shape);
    }
    return html("div", {class: "scroller drawing"}, fill(root, {}, nodes.map(nodeShape)));
}

// Of too many nodes, the ends of troubled links stay, and then the highest tiers.
function fabricMap(fabric) {
    const [allNodes, allLinks] = folded(fabric.nodes, fabric.links);
    const rank = ({cables = [], tier}) => cables.some(({state}) => state !== "up") ? MAP.mostNodes : tier;
    const nodes = new Set([...allNodes].sort((a, b) => rank(b) - rank(a)).slice(0, MAP.mostNodes));
    const links = allLinks.filter(({a, b}) => nodes.has(a) && nodes.has(b))
        .sort((a, b) => (a.state === "up") - (b.state === "up")).slice(0, MAP.mostLinks);
    return [
        legend(LINK_STATES.filter(({tone}) => links.some(({state}) => state === tone))),
        (links.length < allLinks.length || nodes.size < allNodes.length) && html("p", {class: "left-out"},
            `The map is too large to draw in full: it has ${counted(nodes.size, "node")} and ${counted(links.length, "link")}.`),
        mapDrawing([...nodes], links),
    ];
}
