// A floor and a wall of the game's own, with a stage's effects among them. `?daemon=` names another daemon.

import { Effects } from "@emberline/three";
import * as THREE from "three";

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);

const camera = new THREE.PerspectiveCamera(50, innerWidth / innerHeight, 0.1, 200);
camera.position.set(0, 2, 5);
camera.lookAt(0, 0.8, 0);

const stone = new THREE.MeshStandardMaterial({ color: 0x8a8580 });
const floor = new THREE.Mesh(new THREE.PlaneGeometry(30, 30).rotateX(-Math.PI / 2), stone);
const wall = new THREE.Mesh(new THREE.BoxGeometry(1.5, 1.2, 0.2).translate(-0.8, 0.6, 1), stone);
const scene = new THREE.Scene().add(floor, wall, new THREE.HemisphereLight(0x8899bb, 0x222222, 0.6));

const daemon = new URLSearchParams(location.search).get("daemon") ?? "http://127.0.0.1:4701";
const effects = await Effects.connect(daemon);
effects.addEventListener("cue", ({ sound, position }) => console.log(sound, "sounds at", position));
scene.add(effects);

renderer.setAnimationLoop(() => {
  effects.update(camera);
  renderer.render(scene, camera);
});
