import { Component, type ReactNode } from "react";

/** Stored text or metadata that cannot be drawn costs only its styling, not the whole page. */
export class Guard extends Component<{ fallback: ReactNode; children: ReactNode }> {
  state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  render = () => (this.state.failed ? this.props.fallback : this.props.children);
}
