// Lights a campfire, and asks how much light gets past an explosion.
// Its argument is the URL that `emberline serve` prints.
using Emberline;

using var client = new Client(args.FirstOrDefault() ?? "", "csharp-example");

// These only queue their events.
client.Spawn("campfire", new Position(4, 0, 0), id: 1);
client.Spawn("explosion");
client.Flush();

Thread.Sleep(TimeSpan.FromSeconds(2));
client.Sight(new Position(0, 3, 10), new Position(0, 3, -10));
client.Flush();

while (client.TryTakeRefusal(out Refusal? refusal))
{
    Console.Error.WriteLine($"refused: {refusal.Message}");
}
while (client.TryTakeFeedback(out Feedback? feedback))
{
    if (feedback is SightAnswer answer)
    {
        Console.WriteLine($"{100 * answer.Transmittance:F0}% of the light gets through the smoke");
    }
}
