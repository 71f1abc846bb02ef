/*!
 * This file holds @moq/qmux and @moq/web-socket-stream, by Luke Curley, from https://github.com/moq-dev/web-transport.
 * They are licensed under MIT OR Apache-2.0.
 */
