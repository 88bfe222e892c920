declare module '*.ts?raw' {
  const compiled: string;
  export default compiled;
}
