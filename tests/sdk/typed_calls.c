/* Makes the typed calls for the events of typed_calls.jsonl, and then some bad ones, whose errors it prints. Its
 * argument is a daemon's URL. */
#include <emberline.h>
#include <stdio.h>

static void send_owners(const EmberlineClient *client) {
  const EmberlineText effects[] = {"smoke", "torch"};
  emberline_preload(client, &(EmberlinePreload){.effects = effects, .effect_count = 2, .scale = 2, .layer = 3}, NULL);

  const EmberlinePart parts[] = {
      {.name = "hand", .position = {4, 5, 6}, .rotation = {1, 0, 0, 0}},
      {.name = "head", .position = {0, 2, 0}},
  };
  const EmberlineOwner described = {
      .id = 1,
      .position = {1, 2, 3},
      .rotation = {0, 1, 0, 0},
      .scale = 2,
      .layer = 3,
      .parts = parts,
      .part_count = 2,
      .bounds_low = {-1, 0, -2},
      .bounds_high = {1, 2, 3},
      .reach = 4,
      .important = EMBERLINE_SWITCH_ON,
      .hidden = EMBERLINE_SWITCH_OFF,
      .hosted = EMBERLINE_SWITCH_ON,
  };
  emberline_owner(client, &described, NULL);
  const EmberlineOwner zeroed = {
      .id = 1, .has_position = true, .has_reach = true, .ready = EMBERLINE_SWITCH_OFF, .hosted = EMBERLINE_SWITCH_OFF};
  emberline_owner(client, &zeroed, NULL);
  emberline_owner(client, &(EmberlineOwner){.id = 1, .ready = EMBERLINE_SWITCH_ON}, NULL);
}

static void send_instances(const EmberlineClient *client) {
  const EmberlineSpawn spawn = {
      .effect = "name",
      .id = 2,
      .pose = {.position = {1, 2, 3}, .rotation = {0, 1, 0, 0}},
      .scale = 2,
      .layer = 3,
      .priority = 4,
      .owner = 1,
      .part = "head",
  };
  const EmberlineParameter parameters[] = {
      {.name = "opacity", .value = 0.5},
      {.name = "team", .is_color = true, .color = {1, 0.5, 0}},
  };
  const EmberlineSpawnOptions options = {
      .tint = {0.25, 0.5, 0.75, 1},
      .text = "Röök",
      .has_seed = true,
      .key = 9,
      .parameters = parameters,
      .parameter_count = 2,
      .targets = &(EmberlineTarget){.position = {7, 8, 9}},
      .target_count = 1,
  };
  emberline_spawn_with_options(client, &spawn, &options, NULL);
  emberline_set_color_parameter(client, 2, "team", 0, 0.5, 1, NULL);
  emberline_set_tint(client, 2, 1, 0.75, 0.5, 0.25, NULL);
  emberline_set_text(client, 2, "Wren", NULL);
  emberline_detach(client, 2, NULL);
  const EmberlineAttachment in_hand = {.owner = 1, .part = "hand", .position = {1, 2, 3}, .rotation = {0, 0, 1, 0}};
  emberline_attach(client, 2, &in_hand, NULL);
}

static void send_characters(const EmberlineClient *client) {
  emberline_spawn(client, &(EmberlineSpawn){.effect = "mage", .id = 3, .pose.position = {5, 0, 0}}, NULL);
  emberline_play(client, 3, "heal", NULL);
  emberline_trigger(client, 3, "hit", 0.5, NULL);
  const EmberlineTarget targets[] = {
      {.position = {1, 2, 3}},
      {.owner = 3, .part = "head"},
      {.owner = 3, .part = "hand", .position = {0, 1, 0}},
  };
  emberline_aim(client, 3, targets, 3, NULL);

  const EmberlineModel mage = {
      .id = 4,
      .url = "mage-blue",
      .position = {1, 2, 3},
      .rotation = {0, 1, 0, 0},
      .scale = 2,
      .layer = 5,
      .tint = {1, 0.5, 0.25, 1},
  };
  emberline_model(client, &mage, NULL);
  emberline_model(client, &(EmberlineModel){.id = 5, .url = "boulder", .solid = true}, NULL);
  const EmberlineAnimation cast = {.clip = "cast", .speed = 2, .once = true, .from = 0.25, .fade = 0.5};
  emberline_animate(client, 4, &cast, NULL);
  emberline_animate(client, 4, &(EmberlineAnimation){.clip = "walk", .has_speed = true, .has_from = true}, NULL);
  emberline_animate(client, 4, &(EmberlineAnimation){.clip = "idle"}, NULL);
}

static void send_stage(const EmberlineClient *client) {
  const EmberlineSound shot = {
      .name = "shot.wav",
      .at = {.owner = 1, .part = "hand"},
      .has_volume = true,
      .priority = 2,
      .layer = 3,
      .range = 40,
  };
  emberline_sound(client, &shot, NULL);
  emberline_sound(client, &(EmberlineSound){.name = "boom.wav"}, NULL);

  const EmberlineTarget head = {.owner = 1, .part = "head"};
  const EmberlineTarget west = {.position = {0, 90, 0}};
  const EmberlineTarget east = {.position = {1, 90, 0}};
  emberline_sight(client, &(EmberlineSight){.id = 6, .from = head, .to = east, .layers = 1 | 1ull << 63}, NULL);
  const EmberlineSightline line = {
      .id = 7, .from = west, .to = east, .layers = 1 << 3, .threshold = 0.25, .has_margin = true};
  emberline_sightline(client, &line, NULL);
  emberline_remove_sightline(client, 7, NULL);

  emberline_wind(client, 1, 2, 3, NULL);
  const EmberlineLight light = {.ambient = {0, 0.25, 0.5}, .diffuse = {1, 0.75, 0.5}, .direction = {0, 1, 0}};
  emberline_light(client, &light, NULL);
  emberline_light(client, NULL, NULL);
  emberline_fog(client, &(EmberlineFog){.start = 5, .end = 50, .has_color = true}, NULL);
  emberline_fog(client, &(EmberlineFog){.end = 60}, NULL);
  emberline_weather(client, 0.5, 0.25, NULL);
  emberline_time_of_day(client, 0.25, 600, NULL);
  emberline_marker(client, "goal", NULL);
  emberline_clear(client, true, NULL);
}

static void print_error(EmberlineResult result) {
  puts(result == EMBERLINE_RESULT_INVALID ? emberline_last_error() : "no error");
}

static void make_mistakes(const EmberlineClient *client) {
  print_error(emberline_owner(client, NULL, NULL));
  print_error(emberline_owner(client, &(EmberlineOwner){.id = 1, .hidden = 3}, NULL));
  print_error(emberline_aim(client, 1, NULL, 2, NULL));
  print_error(emberline_aim(client, 1, &(EmberlineTarget){.part = "head"}, 1, NULL));
  print_error(emberline_aim(client, 1, &(EmberlineTarget){.owner = 1}, -1, NULL));
  print_error(emberline_model(client, &(EmberlineModel){.id = 1}, NULL));
}

int main(int count, char **arguments) {
  EmberlineClient *client;
  if (count < 2 || emberline_start(arguments[1], "typed", 0, &client) != EMBERLINE_RESULT_OK) return 2;

  send_owners(client);
  send_instances(client);
  send_characters(client);
  send_stage(client);
  make_mistakes(client);
  if (emberline_flush(client, 10000) != EMBERLINE_RESULT_OK) return 3;

  EmberlineRefusal refusal;
  while (emberline_next_refusal(client, &refusal)) printf("refused: %s\n", refusal.message);
  emberline_close(client);
  return 0;
}
