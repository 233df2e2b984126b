// Runs one of party's demos on its CPU engine at a sixth of the width and 1/36 of the count, and prints
// the 10th, 50th and 90th percentiles of speed and of neighbours within 50 px, over steps 800 to 1,000.
// npm i @cazala/party@0.3.0 @napi-rs/canvas; node party_demos.mjs SESSION.json [MAX_NEIGHBOURS]
import fs from "fs";
import { createCanvas } from "@napi-rs/canvas";
import * as party from "@cazala/party";
const session = JSON.parse(fs.readFileSync(process.argv[2]));
const { modules, init, engine: config } = session;
const canvas = createCanvas(320, 180);
const view = { width: 320 / config.zoom, height: 180 / config.zoom };
const kinds = { environment: party.Environment, boundary: party.Boundary, collisions: party.Collisions,
  behavior: party.Behavior, fluids: party.Fluids, sensors: party.Sensors };
const forces = Object.entries(kinds).filter(([name]) => modules[name].enabled).map(([name, Kind]) => {
  const own = { ...modules[name], method: undefined };
  if (name == "environment") Object.assign(own, { gravityDirection: own.mode });
  return new Kind({ ...own, followBehavior: own.followValue, fleeBehavior: own.fleeValue });
});
const sees = modules.sensors.enabled;
const render = sees ? [new party.Trails(modules.trails), new party.Particles(modules.particles)] : [];
const { engine } = new party.Engine({ runtime: "cpu", canvas, render, forces, cellSize: config.gridCellSize,
  constrainIterations: config.constrainIterations, maxNeighbors: Number(process.argv[3] ?? config.maxNeighbors) });
engine.setSize(320, 180);
engine.setZoom(config.zoom);
engine.setParticles(new party.Spawner().initParticles({ count: Math.floor(init.numParticles / 36), shape: init.shape,
  center: { x: 0, y: 0 }, bounds: view, spacing: init.spacing, radius: init.radius / 6, innerRadius: init.innerRadius / 6,
  size: init.particleSize, mass: init.particleMass, colors: init.colors, velocity: init.velocityConfig }));
// The engine's own oscillators follow the wall clock, so the same formula is stepped here.
const swings = Object.entries(session.oscillators ?? {}).map(([name, it]) => {
  const [moduleName, input] = name.split("."), module = [...forces, ...render].find((it) => it.name == moduleName);
  const [middle, half] = [(it.customMax + it.customMin) / 2, (it.customMax - it.customMin) / 2];
  const height = Math.max(-1, Math.min(1, (modules[moduleName][input] - middle) / half));
  const angle = Math.asin(Math.sign(height) * Math.sqrt(Math.abs(height)));
  return (seconds) => {
    const sine = Math.sin(2 * Math.PI * it.speedHz * seconds + (it.lastDirection < 0 ? Math.PI - angle : angle));
    module.write({ [input]: middle + half * sine * Math.abs(sine) });
  };
});
const speeds = [], crowds = [];
for (let step = 1; step <= 1000; step++) {
  swings.forEach((swing) => swing(step / 60));
  engine.update(1 / 60);
  if (sees) engine.render();
  if (step <= 800 || step % 20) continue;
  const all = await engine.getParticles();
  for (const { position: a, velocity } of all) {
    speeds.push(Math.hypot(velocity.x, velocity.y));
    crowds.push(all.filter(({ position: b }) => Math.hypot(a.x - b.x, a.y - b.y) < 50).length - 1);
  }
}
const percentiles = (all) => [0.1, 0.5, 0.9].map((part) => Math.round(all.sort((a, b) => a - b)[Math.floor(all.length * part)]));
console.log(JSON.stringify({ speed: percentiles(speeds), neighbours: percentiles(crowds) }));
