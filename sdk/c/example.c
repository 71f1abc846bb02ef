/* Lights a campfire in a breeze. Its argument is the URL that `emberline serve` prints. */
#include <emberline.h>
#include <stdio.h>

int main(int count, char **arguments) {
  const char *url = count > 1 ? arguments[1] : "";
  EmberlineClient *client;
  if (emberline_start(url, "c-example", 0, &client) != EMBERLINE_RESULT_OK) {
    fprintf(stderr, "%s\n", emberline_last_error());
    return 2;
  }

  /* These only queue their events. The last argument could take each event's number. */
  emberline_spawn(client, &(EmberlineSpawn){.effect = "campfire", .id = 1}, NULL);
  emberline_move(client, 1, &(EmberlinePose){.position = {1, 0, 0}}, true, NULL);
  emberline_wind(client, 1, 0, 0, NULL);

  int status = 0;
  if (emberline_flush(client, 10000) != EMBERLINE_RESULT_OK) {
    fprintf(stderr, "%s\n", emberline_last_error());
    status = 1;
  }
  EmberlineRefusal refusal;
  while (emberline_next_refusal(client, &refusal)) {
    fprintf(stderr, "refused: %s\n", refusal.message);
    status = 1;
  }
  emberline_close(client);
  return status;
}
