using System.Runtime.CompilerServices;
using Emberline;
using Emberline.Viewing;

/// <summary>How a client and a viewer last, and how they end.</summary>
static class Lifetime
{
    public static void SurviveRestart(string url)
    {
        using var client = new Client(url, "restart");
        using var viewer = new Viewer(url);
        client.Model(1, "mage-red");
        client.Spawn("campfire", id: 2);
        WaitForPicture(viewer);

        // The test does as these lines say.
        Console.WriteLine("stop the daemon");
        Check.WaitUntil(() => !client.GetStatus().Connected);
        Check.WaitUntil(() => viewer.NextFrame(Viewing.Shot).Trouble is not null);
        Console.WriteLine("start the daemon");
        Check.WaitUntil(() => client.GetStatus().Restorations == 1);

        // The new daemon would refuse this if it lacked the mage.
        client.Sight(Target.On(1, "head"), new Position(0, 9, 0));
        client.Flush();
        Check.That(client.TryTakeFeedback(out Feedback? answer) && answer is SightAnswer);
        WaitForPicture(viewer);
        // The picture follows the new daemon, and is not the old one's last.
        client.Spawn("torch", new(0, 1, 8));
        static bool IsNearTheEye(PlainVertex vertex) => vertex.Position.Length() < 3;
        Check.WaitUntil(() => viewer.NextFrame(Viewing.Shot).PlainVertices.ToArray().Any(IsNearTheEye));
        Console.WriteLine("restored");
    }

    static void WaitForPicture(Viewer viewer) =>
        Check.WaitUntil(() => viewer.NextFrame(Viewing.Shot) is { IsReady: true, Trouble: null, BatchCount: > 0 });

    public static void FreeEverything(string url)
    {
        // The runtime and the libraries each make some things once, at their first use.
        UseAndDispose(url);
        // Linux may list a thread for a moment after it has been joined.
        Check.WaitUntil(() => Held().Threads == 0);
        (int Threads, int Descriptors) before = Held();

        for (int round = 0; round < 3; round++)
        {
            UseAndDispose(url);
        }
        Check.WaitUntil(() => Held() == before);

        UseAndForget(url);
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Check.WaitUntil(() => Held() == before);
    }

    static void UseAndDispose(string url)
    {
        using var client = new Client(url, "closing");
        using var viewer = new Viewer(url);
        Use(client, viewer);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void UseAndForget(string url) => Use(new Client(url, "closing"), new Viewer(url));

    static void Use(Client client, Viewer viewer)
    {
        client.Spawn("campfire", id: 1);
        client.Flush();
        WaitForPicture(viewer);
        Check.That(Held() is { Threads: >= 2, Descriptors: >= 2 });
    }

    /// <summary>Counts the threads that are not .NET's own, and the sockets and pollers, as Linux lists them.</summary>
    static (int Threads, int Descriptors) Held()
    {
        try
        {
            string[] threads = Directory.GetDirectories("/proc/self/task");
            string ownName = File.ReadAllText("/proc/self/comm");
            IEnumerable<string> names = threads.Select(thread => File.ReadAllText($"{thread}/comm"));
            var files = new DirectoryInfo("/proc/self/fd").GetFileSystemInfos().Select(it => it.LinkTarget);
            return (
                names.Count(name => name != ownName && !name.StartsWith(".NET") && !name.Contains("-ust")),
                files.Count(file => file?.Split(':')[0] is "socket" or "anon_inode"));
        }
        catch (IOException)
        {
            // A thread has ended as it was being listed.
            return Held();
        }
    }
}
