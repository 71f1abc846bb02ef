using System.Numerics;
using Emberline;
using Emberline.Viewing;

/// <summary>What a viewer gives an engine.</summary>
static class Viewing
{
    public static readonly Shot Shot = new() { Position = new(0, 1, 10) };

    /// <summary>A red square of 2 m in layer 5, which faces the camera from 10 m.</summary>
    const string Square = """
        {"batch": {"id": 1, "layer": 5, "quads": [[-1, 2, 0], [1, 2, 0], [1, 0, 0], [-1, 0, 0]],
            "colors": [[1, 0, 0, 1]]}}
        """;

    public static void SeeAndHear(string url)
    {
        using var client = new Client(url, "view");
        using var viewer = new Viewer(url, new ViewerOptions { HasSpeakers = true, Layers = 1 << 5 });
        client.SendJson("""{"ground": {"height": null}}""");
        client.SendJson(Square);
        SeeTheSquare(viewer);
        HearAShot(client, viewer);

        client.Owner(1, new OwnerOptions { Hosted = true });
        viewer.SetOwnerPose(1, new(5, 0, 0));
        Check.WaitUntil(() => viewer.NextFrame(Shot).PlainVertices is [{ Position.X: > 3.9f }, ..]);
        viewer.ResetOwnerPose(1);
        Check.WaitUntil(() => viewer.NextFrame(Shot).PlainVertices is [{ Position.X: < 1.1f }, ..]);

        viewer.SetView(layers: 0);
        Check.WaitUntil(() => viewer.NextFrame(Shot).BatchCount == 0);
        client.Preload(["explosion"]);
        Check.WaitUntil(() => viewer.NextFrame(Shot).IsReady && viewer.TryPlay("explosion", 7, default, out _));
        Check.That(viewer.TryMovePlay(7, new(1, 0, 0)));
        Check.WaitUntil(() => viewer.NextFrame(Shot).BatchCount > 0);
    }

    static void SeeTheSquare(Viewer viewer)
    {
        Check.WaitUntil(() => viewer.NextFrame(Shot) is { IsReady: true, BatchCount: 1 });
        // All its resources then come again.
        viewer.ForgetResources();
        List<Change> changes = [];
        Frame frame;
        do
        {
            Thread.Sleep(10);
            frame = viewer.NextFrame(Shot);
            changes.AddRange(frame.Changes);
        }
        while (frame.BatchCount == 0);

        Batch batch = frame.GetBatch(0);
        Check.That(batch is { Layout: VertexLayout.Plain, Blend: Blend.Alpha, IsBlended: true, IndexCount: 6 });
        Check.That(frame.Uniforms.Length > 0 && batch.Uniforms.Length > 0 && frame.Trouble is null);
        foreach (uint index in frame.Indices.Slice(batch.FirstIndex, batch.IndexCount))
        {
            PlainVertex vertex = frame.PlainVertices[(int)index];
            Check.That(Vector3.Distance(Vector3.Abs(vertex.Position), new(1, 1, 10)) < 0.01);
            Check.That(vertex.Color == new Vector4(1, 0, 0, 1));
        }

        uint programId = batch.Program;
        Change program = changes.Single(change => change.Kind == ChangeKind.AddProgram && change.Id == programId);
        Check.That(program.VertexGlsl.Contains("gl_Position") && program.FragmentGlsl.Contains("emberline_texture0"));
        TextureBinding binding = batch.Textures[0];
        Change texture = changes.Single(it => it.Kind == ChangeKind.AddTexture && it.Id == binding.Texture);
        Check.That(binding is { WrapU: Wrap.Clamp, WrapV: Wrap.Clamp });
        Check.That(texture.Levels[^1] is { Width: 1, Height: 1, Texels: [255, 255, 255, 255] });
    }

    static void HearAShot(Client client, Viewer viewer)
    {
        List<Cue> cues = [];
        List<SoundCommand> commands = [];
        client.Sound("shot.wav", new Position(1, 2, 3), volume: 0.5f);
        Check.WaitUntil(() =>
        {
            Frame frame = viewer.NextFrame(Shot);
            cues.AddRange(frame.Cues);
            commands.AddRange(frame.Sounds);
            return cues.Count > 0 && commands.Count > 0;
        });
        Check.That(cues is [{ Name: "shot.wav", Volume: 0.5f }] && cues[0].Position == new Position(1, 2, 3));
        Check.That(commands[0].Kind == SoundCommandKind.Load && commands[0].File.AsSpan().StartsWith("RIFF"u8));
        Check.That(commands[0].Asset is { Length: 64 } && commands[0].Asset == cues[0].Asset);
    }

    public static void MakeMistakes(string url)
    {
        Check.Throws<ArgumentException>(() => new Viewer("junk").Dispose(), "emberline://");

        var viewer = new Viewer(url);
        Check.Throws<ArgumentException>(() => viewer.NextFrame(new Shot { FovY = 60 }), "radians");
        Check.Throws<ArgumentOutOfRangeException>(() => viewer.NextFrame(Shot).GetBatch(-1), "batches");
        Check.That(!viewer.TryPlay("torch", 1, default, out string? failure) && failure.Contains("preload"));
        Check.That(!viewer.TryMovePlay(1, default));
        Check.Throws<InvalidOperationException>(() => ReadFrameAfterTheNext(viewer), "the frame is over");
        viewer.Dispose();
        Check.Throws<ObjectDisposedException>(() => viewer.NextFrame(Shot), "Viewer");

        using var denied = new Viewer(url.Split("&token=")[0]);
        Action viewUntilItFails = () => Check.WaitUntil(() => denied.NextFrame(Shot).IsReady);
        Check.That(Check.Throws<EmberlineException>(viewUntilItFails, "token").Code == ErrorCode.Connection);
    }

    static void ReadFrameAfterTheNext(Viewer viewer)
    {
        Frame stale = viewer.NextFrame(Shot);
        viewer.NextFrame(Shot);
        _ = stale.Indices;
    }
}
