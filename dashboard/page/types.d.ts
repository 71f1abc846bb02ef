// The shapes of the API's answers, as far as the page reads them, and of a page.

type Sample = Record<"index" | "tick_seconds" | "tick_seconds_max" | "particles" | "views" | "frame_bytes" | "keyframe_bytes" | "tripwires", number>;
type Lane = Record<"views" | "particles" | "vertices" | "draws_recorded" | "draws_merged" | "draw_calls" | "uploads" | "upload_bytes", number>;
type Census = Record<string, { live: number; drawn: number; hidden: Record<string, number> }>;

type StageCounter =
  | "tick" | "tick_rate" | "tick_seconds" | "ticks_slipped" | "game_servers" | "views" | "instances" | "sources" | "particles"
  | "events" | "events_refused" | "emitters_shed" | "sources_shed" | "births_over_cap" | "particles_out_of_reach"
  | "marks_evicted" | "faults" | "backlog_bytes" | "resyncs" | "tripwires"
  | "particle_bytes" | "budget_bytes" | "particles_shed" | "births_over_budget" | "threads";

interface Stage extends Record<StageCounter, number> {
  name: string;
  epoch: string;
  health: "ok" | "warning" | "failing";
  troubles: string[];
  budget_limit: "stage_bytes_max" | "daemon_bytes_max" | "tick_percent_max";
  last_second: Sample | null;
  simulated: boolean;
  relay: { flowing: boolean; bytes: number; keyframes: number; gaps: number; lag_seconds: number } | null;
  lane: Lane;
  can_record: boolean;
  recording: boolean;
  recorded: { file: string; bytes: number; ticks_lost: number; error: string | null };
}

interface EventRow { tick: number; sender: string; kind: string; id: number; effect: string; count: number; refusal: string | null }

interface Violation {
  stage: string; rule: string; producer: string; count: number; first_tick: number; tick: number; seconds_ago: number;
  recorded_tick: number | null; recording: string | null;
}

interface StageDetail extends Stage {
  census: Census;
  effects: { effect: string; instances: number; particles: number; tick_seconds: number; bytes_per_second: number }[];
  recent_events: EventRow[];
  refusals: EventRow[];
  notices: { name: string; message: string; tick: number }[];
  violations: Violation[];
}

type ViewCounter = "view" | "frames" | "frame_bytes" | "backlog_bytes" | "resyncs" | "sources" | "sources_shed" | "tick" | "assets_missing" | "tripwires";

interface View extends Record<ViewCounter, number> {
  layers: number[];
  budget_bytes_per_second: number | null;
  lane: Lane | null;
  census: Census;
  notices: { name: string; message: string }[];
}

interface Viewer extends Record<"id" | "seconds" | "round_trip_seconds" | "packets_sent" | "packets_lost" | "bytes_sent", number> {
  stage: string;
  address: string;
  browser: boolean;
  views: View[];
}

interface Daemon extends Record<"connections" | "connections_refused" | "protocol_errors" | "denied" | "viewers" | "particle_bytes" | "particle_bytes_max", number> {
  ready: boolean;
  troubles: string[];
  relay: { role: string; connected: boolean } | null;
  limits_reached: Record<string, number>;
  stages: Stage[];
}

/** It has the topics that the page asked for. */
interface Update {
  daemon: Daemon;
  stage: StageDetail | null;
  viewers: { total: number; viewers: Viewer[] };
  tripwires: Violation[];
}

interface Page {
  title: string;
  content: Node[];
  /** The query of its stream. */
  live: Record<string, string>;
  /** Called before each new stream. */
  prepare?(): Promise<void>;
  update?(update: Update): void;
}

type Child = Node | string | false | null | undefined;
