// What a game in TypeScript writes. It is only compiled.

import { type Cue, Effects, type EffectsOptions } from "@emberline/three";
import { AudioListener, Mesh, PerspectiveCamera, OrthographicCamera, Scene } from "three";

const options: EffectsOptions = { stage: "match-12", stageLayers: [1], listener: new AudioListener() };
const effects: Effects = await Effects.connect("http://127.0.0.1:4701", options);
const hero = new Mesh();
new Scene().add(effects);

effects.update(new PerspectiveCamera(), 12.5);
effects.setOwnerPose(1n, hero.position, hero.quaternion);
export const started: boolean = effects.play("flash", 7, hero.position, { tint: [1, 0, 0, 1] }).started;
export const trouble: string | undefined = effects.trouble;
effects.addEventListener("cue", (cue: Cue) => hero.position.copy(cue.position));
effects.addEventListener("error", ({ error }) => console.log(error.message));
effects.dispose();

// @ts-expect-error The camera must be a perspective one.
effects.update(new OrthographicCamera());
// @ts-expect-error There is no such transport.
await Effects.connect("http://127.0.0.1:4701", { transport: "tcp" });
// @ts-expect-error There is no such event.
effects.addEventListener("explosion", () => {});
