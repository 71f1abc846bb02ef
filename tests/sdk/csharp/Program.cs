// test_csharp.py runs each of these against the built package.
switch (args)
{
    case ["layouts"]:
        Layouts.Print();
        break;
    case ["typed-calls", var url]:
        TypedCalls.Run(url);
        break;
    case ["feedback", var url]:
        Sending.HearFeedback(url);
        break;
    case ["view", var url]:
        Viewing.SeeAndHear(url);
        break;
    case ["mistakes", var gameUrl, var viewerUrl]:
        Sending.MakeMistakes(gameUrl, viewerUrl);
        Viewing.MakeMistakes(viewerUrl);
        break;
    case ["restart", var url]:
        Lifetime.SurviveRestart(url);
        break;
    case ["closing", var url]:
        Lifetime.FreeEverything(url);
        break;
    default:
        throw new ArgumentException($"there is no check named {string.Join(' ', args)}");
}
