// Colyseus with the benchmark's rooms listed, filling the fullest first as our lobby does.
import { Room, Server, matchMaker } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

const [port, rooms, seats] = process.argv.slice(-3).map(Number);

class Game extends Room {
  maxClients = seats;
  autoDispose = false;
  // Our rooms do not run in this case either.
  patchRate = null;
}

const server = new Server({ transport: new WebSocketTransport(), greet: false });
server.define("game", Game).sortBy({ clients: -1 });
await server.listen(port, "127.0.0.1");
for (let number = 0; number < rooms; number++) {
  const room = await matchMaker.createRoom("game", {});
  for (let player = 0; player <= number % 7; player++) {
    await matchMaker.reserveSeatFor(room, {});
  }
}
console.log("ready");
