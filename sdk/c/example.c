/* Lights a campfire in a breeze. Its argument is the URL that `emberline serve` prints. */
#include <emberline.h>
#include <stdio.h>

int main(int count, char **arguments) {
  EmberlineClient *client;
  if (emberline_start(count > 1 ? arguments[1] : "", "c-example", 0, &client) != EMBERLINE_RESULT_OK) {
    fprintf(stderr, "%s\n", emberline_last_error());
    return 2;
  }
  emberline_spawn(client, &(EmberlineSpawn){.effect = "campfire", .id = 1}, NULL);
  emberline_move(client, 1, &(EmberlinePose){.position = {1, 0, 0}}, true, NULL);
  emberline_send_json(client, "{\"wind\": {\"velocity\": [1, 0, 0]}}", NULL);

  int failed = emberline_flush(client, 10000) != EMBERLINE_RESULT_OK;
  if (failed) fprintf(stderr, "%s\n", emberline_last_error());
  for (EmberlineRefusal refusal; emberline_next_refusal(client, &refusal); failed = 1) {
    fprintf(stderr, "refused: %s\n", refusal.message);
  }
  emberline_close(client);
  return failed;
}
