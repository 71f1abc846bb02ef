using System.Numerics;
using Emberline;

/// <summary>What a game server hears back, and what it is told of its mistakes.</summary>
static class Sending
{
    static readonly Position West = new(0, 90, 0);
    static readonly Position East = new(1, 90, 0);

    public static void HearFeedback(string url)
    {
        using var client = new Client(url, "feedback", linger: TimeSpan.FromSeconds(5));
        client.SetGameTime(12.5);
        ulong number = client.Sight(West, East, id: 3);
        SightAnswer answer = Next<SightAnswer>(client);
        Check.That(answer is { Id: 3, Transmittance: 1 } && answer.Number == number);

        client.Sightline(4, West, East);
        Check.That(Next<SightlineChange>(client) is { Id: 4, Transmittance: 1, Blocked: false });

        // The grenade goes straight up, and dies where it lands.
        client.Spawn("grenade", new(2, 1, 3), id: 5);
        Hit hit = Next<Hit>(client);
        Check.That(hit is { Id: 5, Effect: "grenade", Emitter: "0", Surface: Surface.Ground, SurfaceId: 0 });
        Check.That(hit.Normal == Vector3.UnitY && hit.Position is { X: > 1.99 and < 2.01, Z: > 2.99 and < 3.01 });
        Check.That(Math.Abs(hit.Speed - Math.Sqrt((8 * 8) + (2 * 9.81))) < 0.3);
        Check.That(Next<InstanceEnd>(client) is { Id: 5, Effect: "grenade", Stopped: false });

        client.Spawn("torch", id: 6);
        client.Move(6, East, teleport: true);
        client.SetParameter(6, "opacity", 0.5f);
        client.Kill(6);
        Check.That(Next<InstanceEnd>(client) is { Id: 6, Stopped: true });
        client.Flush();
        Check.That(client.GetStatus() is { Connected: true, Fault: ErrorCode.Ok, Queued: 0, Refused: 0 });
    }

    static TFeedback Next<TFeedback>(Client client)
        where TFeedback : Feedback
    {
        Feedback? feedback = null;
        Check.WaitUntil(() => client.TryTakeFeedback(out feedback));
        return (TFeedback)feedback!;
    }

    public static void MakeMistakes(string gameUrl, string viewerUrl)
    {
        Check.Throws<ArgumentException>(() => new Client("junk", "x").Dispose(), "emberline://");

        var client = new Client(gameUrl, "x");
        Check.Throws<ArgumentNullException>(() => client.Spawn(null!), "effect");
        Check.Throws<ArgumentException>(() => client.SetText(1, "a\0b"), "zero character");
        Check.Throws<ArgumentException>(() => client.SendJson("""{"wimd": {}}"""), "unknown event `wimd`");
        Check.Throws<ArgumentException>(() => client.SetGameTime(double.NaN), "not finite");
        Check.Throws<ArgumentOutOfRangeException>(() => client.Spawn("torch", options: new() { Scale = 0 }), "Scale");
        Check.Throws<ArgumentOutOfRangeException>(() => client.Flush(TimeSpan.FromSeconds(-1)), "timeout");

        ulong number = client.Spawn("campfier");
        client.Stop(9);
        client.Flush();
        Check.That(client.TryTakeRefusal(out Refusal? refusal) && refusal.Number == number);
        Check.That(refusal!.Reason == RefusalReason.UnknownEffect && refusal.Message.Contains("campfire"));
        Check.That(client.TryTakeRefusal(out refusal) && refusal.Reason == RefusalReason.UnknownId);
        client.Dispose();
        client.Dispose();
        Check.Throws<ObjectDisposedException>(() => client.Stop(1), "Client");

        using var denied = new Client(viewerUrl, "x");
        denied.Clear();
        Check.WaitUntil(() => denied.GetStatus().Fault == ErrorCode.Denied);
        var failure = Check.Throws<EmberlineException>(() => denied.Flush(TimeSpan.Zero), "role emit");
        Check.That(failure.Code == ErrorCode.Denied);

        // The right token mends it.
        denied.SetToken(gameUrl.Split("token=")[1]);
        denied.Flush();
    }
}
