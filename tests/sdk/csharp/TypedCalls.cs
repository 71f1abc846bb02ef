using System.Numerics;
using Emberline;

/// <summary>Makes the typed calls for the events of typed_calls.jsonl.</summary>
static class TypedCalls
{
    static readonly Quaternion HalfTurn = new(0, 1, 0, 0);

    public static void Run(string url)
    {
        using var client = new Client(url, "typed");
        SendOwners(client);
        SendInstances(client);
        SendCharacters(client);
        SendStage(client);
        client.Flush();
        Check.That(!client.TryTakeRefusal(out Refusal? refusal), $"refused: {refusal}");
    }

    static void SendOwners(Client client)
    {
        client.Preload(["smoke", "torch"], scale: 2, layer: 3);
        client.Owner(1, new OwnerOptions
        {
            Position = new(1, 2, 3),
            Rotation = HalfTurn,
            Scale = 2,
            Layer = 3,
            Parts = new Part[] { new("hand", new(4, 5, 6), new(1, 0, 0, 0)), new("head", new(0, 2, 0)) },
            Bounds = (new(-1, 0, -2), new(1, 2, 3)),
            Reach = 4,
            Important = true,
            Hidden = false,
            Hosted = true,
        });
        client.Owner(1, new OwnerOptions { Position = new(0, 0, 0), Reach = 0, Ready = false, Hosted = false });
        client.Owner(1, new OwnerOptions { Ready = true });
    }

    static void SendInstances(Client client)
    {
        client.Spawn("name", new(1, 2, 3), id: 2, new SpawnOptions
        {
            Rotation = HalfTurn,
            Scale = 2,
            Layer = 3,
            Priority = 4,
            Owner = 1,
            Part = "head",
            Tint = new(0.25f, 0.5f, 0.75f, 1),
            Text = "Röök",
            Seed = 0,
            Key = 9,
            Parameters = { ["opacity"] = 0.5f },
            ColorParameters = { ["team"] = new(1, 0.5f, 0) },
            Targets = new Target[] { new Position(7, 8, 9) },
        });
        client.SetParameter(2, "team", new Vector3(0, 0.5f, 1));
        client.SetTint(2, new(1, 0.75f, 0.5f, 0.25f));
        client.SetText(2, "Wren");
        client.Detach(2);
        client.Attach(2, 1, "hand", new(1, 2, 3), new(0, 0, 1, 0));
    }

    static void SendCharacters(Client client)
    {
        client.Spawn("mage", new(5, 0, 0), id: 3);
        client.Play(3, "heal");
        client.Trigger(3, "hit", 0.5f);
        client.Aim(3, [new Vector3(1, 2, 3), Target.On(3, "head"), Target.On(3, "hand", new(0, 1, 0))]);
        client.Model(4, "mage-blue", new ModelOptions
        {
            Position = new(1, 2, 3),
            Rotation = HalfTurn,
            Scale = 2,
            Layer = 5,
            Tint = new(1, 0.5f, 0.25f, 1),
        });
        client.Model(5, "boulder", new ModelOptions { Solid = true });
        client.Animate(4, "cast", speed: 2, once: true, from: 0.25f, fade: 0.5f);
        client.Animate(4, "walk", speed: 0, from: 0);
        client.Animate(4, "idle");
    }

    static void SendStage(Client client)
    {
        client.Sound("shot.wav", Target.On(1, "hand"), volume: 0, priority: 2, layer: 3, range: 40);
        client.Sound("boom.wav");
        client.Sight(Target.On(1, "head"), new Position(1, 90, 0), id: 6, layers: 1 | (1UL << 63));
        client.Sightline(7, new Position(0, 90, 0), new Position(1, 90, 0), 1 << 3, threshold: 0.25f, margin: 0);
        client.RemoveSightline(7);
        client.Wind(new(1, 2, 3));
        client.Light(new(0, 0.25f, 0.5f), new(1, 0.75f, 0.5f), Vector3.UnitY);
        client.ResetLight();
        client.Fog(50, start: 5, color: Vector3.Zero);
        client.Fog(60);
        client.Weather(rain: 0.5f, snow: 0.25f);
        client.TimeOfDay(0.25, daySeconds: 600);
        client.Marker("goal");
        client.Clear(features: true);
    }
}
