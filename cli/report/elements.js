// Elements and quantities. Text only ever becomes a text node, so nothing from the wire can be markup.
"use strict";

function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") node.addEventListener(name, value);
        else node.setAttribute(name, value);
    }
    for (const child of children.flat(Infinity)) if (child) node.append(child);
    return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const tooltip = (text) => svg("title", {}, text);
const remark = (text) => text && html("p", {class: "remark"}, text);
const legend = (items) =>
    html("p", {class: "legend"}, items.map(({tone, label}) => html("span", {class: `tone-${tone}`}, label)));

// Units are pairs of a name and how many of it make one of the next.
function scaled(value, units, figures = 3) {
    let index = 0;
    for (; index < units.length - 1 && Math.abs(value) >= units[index][1] * 0.9995; index++) value /= units[index][1];
    return `${Number(value.toPrecision(figures))} ${units[index][0]}`;
}

// The fabric's node at each address that the page mentions.
const namedNodes = new Map();
const hostText = (address) => namedNodes.has(address) ? `${namedNodes.get(address).name} (${address})` : address;

const TIME_UNITS = [["ns", 1000], ["\u00b5s", 1000], ["ms", 1000], ["s"]];
const FORMATS = {
    count: new Intl.NumberFormat("en-US").format,
    bytes: (value) => scaled(value, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"].map((name) => [name, 1024])),
    ns: (value, figures) => scaled(value, TIME_UNITS, figures),
    rate: (value) => scaled(value, ["b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s"].map((name) => [name, 1000])),
    real: (value) => value.toLocaleString("en-US", {maximumFractionDigits: value < 100 ? 2 : 0}),
    hex: (value) => `0x${value.toString(16)}`,
    address: hostText,
    id: String,
    text: String,
};

const counted = (count, noun) => `${FORMATS.count(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const shortened = (name, letters) => name.length > letters ? `${name.slice(0, letters - 1)}\u2026` : name;
const naturalOrder = new Intl.Collator("en", {numeric: true}).compare;

function leftOut(kept, total, what, command) {
    return kept < total && html("p", {class: "left-out"},
        `Left out, to keep this file small: ${FORMATS.count(total - kept)} of ${FORMATS.count(total)} ${what}. ` +
        `"ibscope ${command}" lists them.`);
}
