// SPDX-License-Identifier: LGPL-2.1-or-later
// Draws the panels of /view.json with the samples of /sample.json. Names come
// from users' files, so they reach the document only as text.
// @ts-check
'use strict';

/**
 * @typedef {{name: string, label: string, unit: string, decimals: number,
 *   full: number}} Trace
 * @typedef {{name: string, socket: number}} Row
 * @typedef {{title: string, kind: string, traces: Trace[], rows: Row[],
 *   lacking: ?string, problem: ?string}} Panel
 * @typedef {{host: string, processor: string, sockets: number, cpus: number,
 *   panels: Panel[]}} View
 * @typedef {{scope: string, values: Object<string, ?number>,
 *   missing: Object<string, string>,
 *   partial: Object<string, {status: string, coverage: number}>}} Line
 * @typedef {Map<string, Line>} Sample By row; empty if the server is away.
 * @typedef {{value: ?number, text: string, remark: string}} Reading
 * @typedef {(sample: Sample) => void} Painter
 */

const HISTORY_S = 60;
const NR_COLOURS = 8;
const MOST_LABELLED_CPUS = 96;

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {string} [className]
 * @param {string} [text]
 * @returns {HTMLElement}
 */
function add(parent, tag, className = '', text = '') {
	const child = parent.appendChild(document.createElement(tag));

	child.className = className;
	child.textContent = text;
	return child;
}

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} index @returns {string} */
function colourName(index) {
	return `--c${index % NR_COLOURS}`;
}

/** A canvas knows no CSS variables. @param {string} name @returns {string} */
function themed(name) {
	return getComputedStyle(document.body).getPropertyValue(name).trim();
}

/**
 * @param {Sample} sample
 * @param {Row} row
 * @param {Trace} trace
 * @returns {Reading}
 */
function read(sample, row, trace) {
	const line = sample.get(row.name);
	const value = line?.values[trace.name] ?? null;

	if (!line || value === null) {
		const reason = line ? line.missing[trace.name] : 'no sample';

		return { value, text: reason, remark: reason };
	}
	const decimals = Math.abs(value) >= 1000 ? 0 : trace.decimals;
	const text = value.toLocaleString('en', {
		minimumFractionDigits: decimals,
		maximumFractionDigits: decimals,
	});

	if (!Object.hasOwn(line.partial, trace.name))
		return { value, text, remark: '' };
	const { status, coverage } = line.partial[trace.name];

	return {
		value,
		text: `${text}*`,
		remark: `${status}, ${Math.floor(100 * coverage)}% counted`,
	};
}

/** @param {HTMLElement} node @param {Reading} reading */
function show(node, reading) {
	node.textContent = reading.text;
	node.title = reading.remark;
	node.classList.toggle('missing', reading.value === null);
}

/**
 * @param {Element} legend
 * @param {number} colour
 * @param {string} style
 * @param {string} label
 * @returns {HTMLElement}
 */
function addKey(legend, colour, style, label) {
	const item = add(legend, 'li');

	add(item, 'span', `swatch ${style}`).style.color =
		`var(${colourName(colour)})`;
	add(item, 'span', 'name', label);
	return item;
}

/** @param {Panel} panel @returns {Row[][]} */
function bySocket(panel) {
	return [...new Set(panel.rows.map(row => row.socket))].map(
		socket => panel.rows.filter(row => row.socket === socket));
}

/**
 * @param {HTMLElement} card
 * @param {object[]} datasets
 * @returns {?{update: () => void}} Null if the build has no chart library.
 */
function addChart(card, datasets) {
	const Chart = Reflect.get(window, 'Chart');
	const grid = { color: () => themed('--rule'), drawBorder: false };
	const color = () => themed('--faint');

	return Chart && new Chart(add(add(card, 'div', 'plot'), 'canvas'), {
		type: 'line',
		data: { datasets },
		options: {
			animation: false,
			maintainAspectRatio: false,
			locale: 'en',
			interaction: { mode: 'index', intersect: false },
			plugins: {
				legend: { display: false },
				tooltip: { callbacks: { title: () => '' } },
			},
			scales: {
				x: {
					type: 'linear', min: -HISTORY_S, max: 0, grid,
					ticks: {
						color, stepSize: HISTORY_S / 4, maxRotation: 0,
						callback: (/** @type {number} */ x) =>
							x ? `${x} s` : 'now',
					},
				},
				y: {
					beginAtZero: true, grace: '5%', grid,
					ticks: { color, maxTicksLimit: 5 },
				},
			},
		},
	});
}

/** @param {HTMLElement} card @param {Panel} panel @returns {Painter} */
function drawLines(card, panel) {
	const series = panel.rows.flatMap((row, colour) =>
		panel.traces.map((trace, dash) => ({
			row, trace, colour, dash,
			label: panel.traces.length > 1 ?
				`${row.name} ${trace.label}` : row.name,
			/** @type {{x: number, y: ?number, remark: string}[]} */
			data: [],
		})));
	const chart = addChart(card, series.map(one => ({
		label: one.label,
		data: one.data,
		borderColor: () => themed(colourName(one.colour)),
		borderDash: one.dash ? [3 * one.dash, 3] : [],
		borderWidth: 2,
		pointRadius: 0,
	})));
	const legend = add(card, 'ul', 'legend');
	const numbers = series.map(one => add(
		addKey(legend, one.colour, one.dash ? 'dashed' : '', one.label), 'b'));
	const gaps = add(card, 'p', 'note');
	let before = performance.now();

	return sample => {
		const step = (performance.now() - before) / 1000;
		const reasons = new Set();

		before += 1000 * step;
		series.forEach(({ row, trace, data }, index) => {
			const reading = read(sample, row, trace);

			show(numbers[index], reading);
			data.forEach(point => point.x -= step);
			data.push({ x: 0, y: reading.value, remark: reading.remark });
			while (data[0].x < -HISTORY_S - 1)
				data.shift();
			for (const point of data.filter(({ y }) => y === null))
				reasons.add(point.remark);
		});
		gaps.textContent = reasons.size ?
			`Gaps: ${[...reasons].join(', ')}` : '';
		chart?.update();
	};
}

/** @param {HTMLElement} card @param {Panel} panel @returns {Painter} */
function drawBars(card, panel) {
	const split = panel.kind === 'split';
	const legend = add(card.firstElementChild ?? card, 'ul', 'legend');
	const groups = add(card, 'div', 'groups');
	const bars = (split ? [panel.rows] : bySocket(panel)).flatMap(rows => {
		const group = add(groups, 'div', 'bars');

		return rows.map(row => {
			add(group, 'span', 'name', row.name.replace('uncore_', ''));
			const bar = add(group, 'div', 'bar');
			const numbers = add(group, 'div', 'numbers');

			return panel.traces.map((trace, index) => {
				const part = add(bar, 'div'), number = add(numbers, 'b');

				part.style.background = `var(${colourName(index)})`;
				number.style.borderColor = `var(${colourName(index)})`;
				return { row, trace, part, number };
			});
		});
	});
	let full = panel.traces[0].full;

	panel.traces.forEach((trace, index) =>
		addKey(legend, index, 'block', trace.label));
	return sample => {
		const readings = bars.map(parts =>
			parts.map(({ row, trace }) => read(sample, row, trace)));

		for (const parts of split ? [] : readings)
			full = Math.max(full,
				parts.reduce((sum, { value }) => sum + (value ?? 0), 0));
		bars.forEach((parts, i) => parts.forEach(({ part, number }, j) => {
			part.style.width = `${100 * (readings[i][j].value ?? 0) / full}%`;
			show(number, readings[i][j]);
		}));
	};
}

/**
 * @param {HTMLElement} cell
 * @param {Reading} reading
 * @param {number} full
 */
function shade(cell, reading, full) {
	const share = Math.max(0, (reading.value ?? 0) / (full || 1));

	cell.classList.toggle('missing', reading.value === null);
	cell.classList.toggle('hot', share > 0.6);
	cell.style.background = reading.value === null ? '' :
		`color-mix(in srgb, var(--hot) ${100 * share}%, var(--cold))`;
}

/** @param {HTMLElement} card @param {Panel} panel @returns {Painter} */
function drawMap(card, panel) {
	const head = /** @type {Element} */ (card.firstElementChild);
	const choices = add(head, 'div', 'choices');
	const groups = add(card, 'div', 'groups');
	const scale = add(card, 'p', 'scale');
	const cells = bySocket(panel).flatMap(rows => {
		const group = add(groups, 'div');

		add(group, 'p', 'name', `socket${rows[0].socket}`);
		const grid = add(group, 'div', 'cells');

		return rows.map(row => {
			const cell = add(grid, 'div', 'cell');

			add(cell, 'small', '', row.name);
			return { row, cell, number: add(cell, 'b') };
		});
	});
	const buttons = panel.traces.map(trace =>
		add(choices, 'button', '', trace.label));
	/** @type {Sample} */
	let latest = new Map();
	let chosen = 0;

	/** @type {Painter} */
	function paint(sample) {
		const trace = panel.traces[chosen];
		const readings = cells.map(({ row }) => read(sample, row, trace));

		latest = sample;
		trace.full = Math.max(trace.full,
			...readings.map(({ value }) => value ?? 0));
		cells.forEach(({ row, cell, number }, index) => {
			const reading = readings[index];

			number.textContent = reading.text;
			cell.title = `${row.name}: ${reading.text}` +
				(reading.value === null ? '' : ` ${reading.remark}`);
			shade(cell, reading, trace.full);
		});
		buttons.forEach((button, index) =>
			button.setAttribute('aria-pressed', `${index === chosen}`));
		scale.textContent = `Shades run from 0 to ${
			trace.full.toLocaleString('en')} ${trace.unit}`;
	}

	card.classList.toggle('dense', cells.length > MOST_LABELLED_CPUS);
	buttons.forEach((button, index) => button.addEventListener('click', () => {
		chosen = index;
		paint(latest);
	}));
	return paint;
}

/** @param {Panel} panel @returns {Painter[]} */
function drawPanel(panel) {
	const card = add(byId('panels'), 'section', panel.kind);
	const title = add(add(card, 'div', 'head'), 'h2', '', `${panel.title} `);
	const draw = { lines: drawLines, map: drawMap }[panel.kind] ?? drawBars;
	const painters = panel.rows.length ? [draw(card, panel)] : [];

	if (panel.kind !== 'map')
		add(title, 'span', '', panel.traces[0]?.unit);
	if (panel.problem)
		add(card, 'p', 'note', `No ${panel.lacking}: ${panel.problem}`);
	else if (!painters.length)
		card.remove();
	return painters;
}

/** @param {View} view @returns {Painter[]} */
function drawView(view) {
	/** @type {(count: number, noun: string) => string} */
	const some = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

	document.title = `kpcm: ${view.host}`;
	byId('host').textContent = view.host;
	byId('machine').textContent = [view.processor,
		some(view.sockets, 'socket'), some(view.cpus, 'CPU')].join(', ');
	for (const canvas of document.querySelectorAll('canvas'))
		Reflect.get(window, 'Chart').getChart(canvas).destroy();
	byId('panels').replaceChildren();
	return view.panels.flatMap(drawPanel);
}

/** @param {string} path @returns {Promise<string>} */
async function get(path) {
	const reply = await fetch(path,
		{ cache: 'no-store', signal: AbortSignal.timeout(10000) });
	const text = await reply.text();

	if (!reply.ok)
		throw new Error(text);
	return text;
}

/** @returns {Promise<Sample>} */
async function nextSample() {
	/** @type {Line[]} */
	const lines = (await get('sample.json?next')).trim().split('\n')
		.map(line => JSON.parse(line));

	byId('partial').hidden =
		!lines.some(line => Object.keys(line.partial).length);
	return new Map(lines.map(line => [line.scope, line]));
}

/** @param {string} text @param {boolean} [lost] */
function setState(text, lost = false) {
	byId('state').textContent = text;
	byId('state').className = lost ? 'lost' : '';
}

/** @returns {Promise<void>} */
function rest() {
	return new Promise(resolve => setTimeout(resolve, 1000));
}

// While the page is paused or hidden it asks for nothing, and the server lets
// go of the counters that only the page needs.
async function run() {
	/** @type {Painter[]} */
	let painters = [];
	let layout = '', paused = false, broken = true;

	byId('pause').addEventListener('click', () => {
		paused = !paused;
		byId('pause').setAttribute('aria-pressed', `${paused}`);
	});
	for (;;) {
		if (paused || document.hidden) {
			setState('paused');
			broken = true;
			await rest();
			continue;
		}
		try {
			if (broken) {
				const fresh = await get('view.json');

				if (fresh === layout)
					painters.forEach(paint => paint(new Map()));
				else
					painters = drawView(JSON.parse(layout = fresh));
			}
			const sample = await nextSample();

			broken = false;
			painters.forEach(paint => paint(sample));
			setState('live');
		} catch (error) {
			setState(`no answer: ${/** @type {Error} */ (error).message}`, true);
			broken = true;
			painters.forEach(paint => paint(new Map()));
			await rest();
		}
	}
}

run();
