// The shapes of the API's answers, as far as the page reads them, and of a page.
// The counters that these extend are in counters.d.ts, which is generated from their declarations.

/** Sources, counted by family. `hidden` counts those that are not drawn, by reason. */
type Census = Record<string, { live: number; drawn: number; hidden: Record<string, number> }>;

interface Daemon extends DaemonCounters {
  troubles: string[];
  relay: (RelayLinkCounters & { role: string }) | null;
  limits_reached: Record<string, number>;
  stages: Stage[];
}

interface Stage extends StageCounters {
  name: string;
  epoch: string;
  health: "ok" | "warning" | "failing";
  troubles: string[];
  budget_limit: "stage_bytes_max" | "daemon_bytes_max" | "tick_percent_max";
  last_second: Sample | null;
  simulated: boolean;
  relay: RelayCounters | null;
  lane: LaneCounters;
  can_record: boolean;
  recording: boolean;
  recorded: RecordedCounters & { file: string; error: string | null };
}

interface StageDetail extends Stage {
  census: Census;
  effects: (EffectCounters & { effect: string })[];
  recent_events: EventRow[];
  refusals: EventRow[];
  notices: { name: string; message: string; tick: number }[];
  violations: Violation[];
}

interface EventRow {
  tick: number;
  sender: string;
  kind: string;
  id: number;
  effect: string;
  count: number;
  refusal: string | null;
}

interface Violation {
  stage: string;
  rule: string;
  producer: string;
  count: number;
  first_tick: number;
  tick: number;
  seconds_ago: number;
  recorded_tick: number | null;
  recording: string | null;
}

interface Viewer extends ViewerCounters {
  id: number;
  stage: string;
  address: string;
  browser: boolean;
  transport: "quic" | "websocket";
  views: View[];
}

interface View extends ViewCounters {
  view: number;
  layers: number[];
  budget_bytes_per_second: number | null;
  lane: LaneCounters | null;
  census: Census;
  notices: { name: string; message: string }[];
}

interface RecordingFile {
  name: string;
  bytes: number;
  /** The time at which the file was last written, in seconds since 1970. */
  modified: number;
}

/** One event of the live stream. It has only the topics that the page asked for. */
interface Update {
  daemon: Daemon;
  stage: StageDetail | null;
  viewers: { total: number; viewers: Viewer[] };
  tripwires: Violation[];
}

/** One of the dashboard's pages. */
interface Page {
  title: string;
  content: Node[];
  /** The query of the page's live stream. */
  live: Record<string, string>;
  /** Loads what the stream does not carry. This is called before each new stream. */
  prepare?(): Promise<void>;
  /** Shows one event of the stream. */
  update?(update: Update): void;
}

/** What an element may be given to hold. What is false or missing is left out. */
type Child = Node | string | false | null | undefined;

/** An element's attributes. One that is false or missing is left out. */
type Attributes = Record<string, string | number | boolean | null | undefined>;
