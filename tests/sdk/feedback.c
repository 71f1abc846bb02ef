/* Sends each event that colours, speaks, sounds or looks, and prints the feedback. Its argument is a daemon's URL. */
#include <emberline.h>
#include <stdio.h>

static const char *const EVENTS[] = {
    "{\"spawn\": {\"id\": 1, \"effect\": \"smoke\", \"tint\": [1, 0, 0, 1]}}",
    "{\"spawn\": {\"id\": 2, \"effect\": \"name\", \"text\": \"Rook\"}}",
    "{\"set_tint\": {\"id\": 1, \"tint\": [0, 0, 1, 1]}}",
    "{\"set_text\": {\"id\": 2, \"text\": \"Wren\"}}",
    "{\"sound\": {\"name\": \"shot.wav\"}}",
    "{\"sight\": {\"id\": 3, \"from\": [0, 90, 0], \"to\": [1, 90, 0]}}",
    "{\"sightline\": {\"id\": 4, \"from\": [0, 90, 0], \"to\": [1, 90, 0]}}",
    "{\"remove_sightline\": {\"id\": 4}}",
    "{\"kill\": {\"id\": 1}}",
};

int main(int count, char **arguments) {
  EmberlineClient *client;
  if (count < 2 || emberline_start(arguments[1], "c-feedback", 0, &client) != EMBERLINE_RESULT_OK) return 2;

  for (size_t index = 0; index < sizeof EVENTS / sizeof *EVENTS; index++) {
    if (emberline_send_json(client, EVENTS[index], NULL) != EMBERLINE_RESULT_OK) return 3;
    if (emberline_flush(client, 10000) != EMBERLINE_RESULT_OK) return 4;
  }
  EmberlineRefusal refusal;
  while (emberline_next_refusal(client, &refusal)) printf("refused: %s\n", refusal.message);

  EmberlineFeedback feedback;
  while (emberline_next_feedback(client, &feedback)) {
    printf("kind %d, id %d, transmittance %.1f, effect '%s'\n", (int)feedback.kind, (int)feedback.id,
           feedback.transmittance, feedback.effect);
  }
  printf("%d lost\n", (int)emberline_feedback_lost(client));
  emberline_close(client);
  return 0;
}
